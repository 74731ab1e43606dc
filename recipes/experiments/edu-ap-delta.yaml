# Does δ help, in either form? Each run finishes its schedule, and keeps its best epoch.
format_version: 1
recipe: ../edu-ap-small.yaml
output_dir: runs/edu-ap-delta

num_train_epochs: 15
word_loss_weight: 4
split: test
settings:
  none: {beta: 1}
  printed: {delta: printed}
  one-sided: {delta: one-sided}

protocol: edu-ap
decoding: paper
measures: [detected_edge_100, detected_edge_50, unlabelled_relation_100, unlabelled_relation_50, span_100]
