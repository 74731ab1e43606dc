# The shuffling paper's table 2, and the rows of its table 3 that go through classification: 10 BERT-base runs.
format_version: 1
recipe: ../tagger.yaml
output_dir: runs/paper-classification

folds: 5
fold_test_split: true  # all 402 essays, as in the paper
early_stopping_patience: null  # every run finishes its schedule, and keeps its best epoch
settings:
  paragraph: {level: paragraph}
  essay: {level: essay}

protocol: shuffling
statistic: macro_f1
measures: [component_100, component_50, component_and_other_100, component_and_other_50, word_type, word_bio, word_argument]
