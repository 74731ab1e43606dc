# Changes to training, one at a time, on the small encoder. Start it with benchmarks/training_ideas.py.
format_version: 1
recipe: ../parser-small.yaml
output_dir: runs/training-ideas

eval_strategy: "no"
save_strategy: "no"

folds: 3
settings:
  plain: {}
  layer-rates: {run_name: LayerRates}
  averaged: {run_name: Averaged, lr_scheduler_type: constant_with_warmup}
  predicted-spans: {run_name: PredictedSpans}
  microtexts: {run_name: Microtexts}

measures: [component_100, relation_100, component_50, relation_50]
