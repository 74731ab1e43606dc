# Do δ and the context help? The small encoder, one seed.
format_version: 1
recipe: ../edu-ap-small.yaml
output_dir: runs/edu-ap-small

split: test
settings:
  plain: {context: none, beta: 1}
  prompt: {context: prompt, beta: 1}
  delta: {context: none}
  delta-prompt: {context: prompt, baseline: delta}
  delta-left: {context: left, baseline: delta}
  delta-all: {context: all, baseline: delta}

protocol: edu-ap
decoding: paper
measures: [span_50, span_100, unlabelled_relation_50, unlabelled_relation_100, relation_50, relation_100]
