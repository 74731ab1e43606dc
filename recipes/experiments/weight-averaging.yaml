# Does a constant rate with averaged weights beat a falling rate? Only benchmarks/weight_averaging.py averages them.
format_version: 1
recipe: ../parser-small.yaml
output_dir: runs/weight-averaging

eval_strategy: "no"
save_strategy: "no"

folds: 3
only_folds: [0]
settings:
  plain: {}
  averaged: {run_name: Averaged, lr_scheduler_type: constant_with_warmup}

measures: [component_100, relation_100, component_50, relation_50]
