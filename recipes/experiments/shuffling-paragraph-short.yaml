# shuffling-paragraph.yaml on the same encoder, cut to a fifth of its epochs so that two CPU cores can train it.
format_version: 1
recipe: ../tagger.yaml
output_dir: runs/shuffling-paragraph-short

num_train_epochs: 3
early_stopping_patience: null
attention_dropout: 0
freeze_word_embeddings: true
folds: 5
fold_test_split: true  # all 402 essays, as in the paper
settings:
  paragraph: {}
  paragraph-closed-40: {shuffling: closed, shuffling_percent: 40}

shuffled_probe: closed
protocol: shuffling
statistic: macro_f1
measures: [component_100, component_50, component_and_other_100, component_and_other_50, word_type, word_bio]
