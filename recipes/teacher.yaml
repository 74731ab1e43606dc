# One of the parsers whose ensemble labels school essays for small-distilled.yaml.
format_version: 1
model_type: claimgraph-parser
encoder: FacebookAI/roberta-base
corpus: aaec
output_dir: runs/teacher

drop_title: 0.35
one_block: 0.1
drop_thesis: 0.05
misspell: 0.02

num_train_epochs: 14
per_device_train_batch_size: 4
learning_rate: 6.0e-5
head_learning_rate: 1.0e-3
