# A parser on roberta-base, as a low-rank adapter that packs into under 10 MB.
format_version: 1
model_type: claimgraph-parser
encoder: FacebookAI/roberta-base
corpus: aaec
output_dir: runs/base

adapter_rank: 32

drop_title: 0.25
one_block: 0.1
drop_thesis: 0.08
misspell: 0.02

num_train_epochs: 14
per_device_train_batch_size: 4
learning_rate: 7.0e-4
head_learning_rate: 1.0e-3
seed: 0
