# The shuffling paper's tagger on AAEC's standard split.
format_version: 1
recipe: ../tagger.yaml
output_dir: runs/tagger-base

split: test
settings:
  paragraph: {level: paragraph}

protocol: shuffling
statistic: macro_f1
measures: [component_100, component_50, component_and_other_100, component_and_other_50, word_type, word_bio]
