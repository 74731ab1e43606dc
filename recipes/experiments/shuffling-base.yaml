# The paper's two headline gains, with its encoder and epochs: 20 BERT-base runs.
format_version: 1
recipe: ../tagger.yaml
output_dir: runs/shuffling-base

folds: 5
settings:
  paragraph: {level: paragraph}
  paragraph-closed-40: {level: paragraph, shuffling: closed, shuffling_percent: 40}
  essay: {level: essay}
  essay-closed-50: {level: essay, shuffling: closed, shuffling_percent: 50, baseline: essay}

shuffled_probe: closed
protocol: shuffling
statistic: macro_f1
measures: [component_100, component_50, component_and_other_100, component_and_other_50, word_type, word_bio]
plots: [component_and_other_100, component_and_other_50]
