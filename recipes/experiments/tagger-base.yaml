# The paper's main model once, on the standard split, with the epochs capped for a CPU.
format_version: 1
recipe: ../tagger.yaml
output_dir: runs/tagger-base

num_train_epochs: 5
split: test
settings:
  paragraph: {level: paragraph}

protocol: shuffling
statistic: macro_f1
measures: [component_100, component_50, component_and_other_100, component_and_other_50, word_type, word_bio]
