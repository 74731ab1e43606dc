# The three levels, and both kinds of shuffling at essay level. One fold on the small encoder.
format_version: 1
recipe: ../tagger-small.yaml
output_dir: runs/levels-small

folds: 5
only_folds: [0]
settings:
  paragraph: {level: paragraph}
  sentence: {level: sentence}
  essay: {level: essay}
  essay-closed-50: {level: essay, shuffling: closed, shuffling_percent: 50, baseline: essay}
  essay-open-50: {level: essay, shuffling: open, shuffling_percent: 50, baseline: essay}

shuffled_probe: closed
protocol: shuffling
statistic: macro_f1
measures: [component_100, component_50, component_and_other_100, component_and_other_50, word_type, word_bio]
plots: [component_and_other_100, component_and_other_50]
