# The bundled `base` parser. `make base` trains its teachers, trains it and packs the result.
format_version: 1
model_type: claimgraph-parser
encoder: FacebookAI/roberta-base
corpus: aaec
extra_corpus: runs/labelled-essays
extra_per_epoch: 674
output_dir: runs/base

adapter_rank: 32

drop_title: 0.25
one_block: 0.1
drop_thesis: 0.08
misspell: 0.02

num_train_epochs: 18
per_device_train_batch_size: 12
learning_rate: 7.0e-4
head_learning_rate: 1.0e-3
warmup_steps: 0.05
seed: 0
