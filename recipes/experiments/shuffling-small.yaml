# Does closed shuffling help at paragraph level? Five folds on the small encoder.
format_version: 1
recipe: ../tagger-small.yaml
output_dir: runs/shuffling-small

folds: 5
settings:
  paragraph: {level: paragraph}
  paragraph-closed-40: {shuffling: closed, shuffling_percent: 40}

shuffled_probe: closed
protocol: shuffling
statistic: macro_f1
measures: [component_100, component_50, component_and_other_100, component_and_other_50, word_type, word_bio]
plots: [component_and_other_100, component_and_other_50]
