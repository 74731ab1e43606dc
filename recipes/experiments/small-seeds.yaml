# The small parser as papers report theirs: AAEC alone, and the mean over seeds.
format_version: 1
recipe: ../parser-small.yaml
output_dir: runs/small-seeds

split: test
seeds: [0, 1, 2]
measures: [component_100, relation_100, component_50, relation_50]
