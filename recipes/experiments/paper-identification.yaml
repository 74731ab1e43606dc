# The shuffling paper's table 1, and the standalone rows of its table 3: 15 BERT-base runs.
format_version: 1
recipe: ../tagger.yaml
output_dir: runs/paper-identification

folds: 5
fold_test_split: true  # all 402 essays, as in the paper
early_stopping_patience: null  # every run finishes its schedule, and keeps its best epoch
labels: 3
settings:
  sentence: {level: sentence}
  paragraph: {level: paragraph}
  essay: {level: essay}

protocol: shuffling
statistic: macro_f1
measures: [word_bio, word_argument, span_100, span_50]
