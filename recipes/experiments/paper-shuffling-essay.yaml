# The shuffling paper's figures 4 and 5: 55 BERT-base runs.
format_version: 1
recipe: ../tagger.yaml
output_dir: runs/paper-shuffling-essay

folds: 5
fold_test_split: true  # all 402 essays, as in the paper
early_stopping_patience: null  # every run finishes its schedule, and keeps its best epoch
level: essay
settings:
  essay: {}
  essay-closed-10: {shuffling: closed, shuffling_percent: 10}
  essay-closed-20: {shuffling: closed, shuffling_percent: 20}
  essay-closed-30: {shuffling: closed, shuffling_percent: 30}
  essay-closed-40: {shuffling: closed, shuffling_percent: 40}
  essay-closed-50: {shuffling: closed, shuffling_percent: 50}
  essay-open-10: {shuffling: open, shuffling_percent: 10}
  essay-open-20: {shuffling: open, shuffling_percent: 20}
  essay-open-30: {shuffling: open, shuffling_percent: 30}
  essay-open-40: {shuffling: open, shuffling_percent: 40}
  essay-open-50: {shuffling: open, shuffling_percent: 50}

shuffled_probe: closed
protocol: shuffling
statistic: macro_f1
measures: [component_100, component_50, component_and_other_100, component_and_other_50, word_type, word_bio]
plots: [component_and_other_100, component_and_other_50]
