# What helps the parser? One change at a time, on the small encoder. Each run keeps its last epoch.
format_version: 1
recipe: ../parser-small.yaml
output_dir: runs/parser-ideas

structured_loss: false
min_component_words: 1
eval_strategy: "no"
save_strategy: "no"

folds: 3
only_folds: [0]
settings:
  plain: {}
  structured: {structured_loss: true}

measures: [component_100, relation_100, component_50, relation_50]
