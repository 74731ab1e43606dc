# The shuffling paper's figure 6: 30 BERT-base runs.
format_version: 1
recipe: ../tagger.yaml
output_dir: runs/paper-shuffling-paragraph

folds: 5
fold_test_split: true  # all 402 essays, as in the paper
early_stopping_patience: null  # every run finishes its schedule, and keeps its best epoch
level: paragraph
settings:
  paragraph: {}
  paragraph-closed-10: {shuffling: closed, shuffling_percent: 10}
  paragraph-closed-20: {shuffling: closed, shuffling_percent: 20}
  paragraph-closed-30: {shuffling: closed, shuffling_percent: 30}
  paragraph-closed-40: {shuffling: closed, shuffling_percent: 40}
  paragraph-closed-50: {shuffling: closed, shuffling_percent: 50}

shuffled_probe: closed
protocol: shuffling
statistic: macro_f1
measures: [component_100, component_50, component_and_other_100, component_and_other_50, word_type, word_bio]
plots: [component_and_other_100, component_and_other_50]
