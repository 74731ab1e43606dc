# The EDU-AP paper's whole ablation, its tables 1 to 3 and figure 4: 40 roberta-base runs.
format_version: 1
recipe: ../edu-ap.yaml
output_dir: runs/edu-ap-ablation

split: test
seeds: [0, 1, 2, 3, 4]
settings:
  plain: {context: none, beta: 1}
  prompt: {context: prompt, beta: 1}
  left: {context: left, beta: 1}
  all: {context: all, beta: 1}
  delta: {context: none}
  delta-prompt: {context: prompt}
  delta-left: {context: left}
  delta-all: {context: all}

protocol: edu-ap
decoding: paper
measures: [span_50, span_100, unlabelled_relation_50, unlabelled_relation_100, relation_50, relation_100]
