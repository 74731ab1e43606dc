# The second step of `make base`: the same adapter learns school essays too. The model's settings are inherited.
format_version: 1
model_type: claimgraph-parser
init_from: runs/base-graphs
corpus: aaec
extra_corpus: ../runs/labelled-essays
extra_per_epoch: 1400
output_dir: runs/base

adapter_rank: 32
continue_adapter: true
adapter_int8: true
bf16: false  # int8 is faster

one_block: 0.12
drop_thesis: 0.04
misspell: 0.01

num_train_epochs: 3.3
per_device_train_batch_size: 3
learning_rate: 5.0e-4
head_learning_rate: 1.2e-3
warmup_steps: 0.04
attention_dropout: 0
hidden_dropout: 0
save_strategy: steps
save_steps: 100
load_best_model_at_end: false
seed: 0
