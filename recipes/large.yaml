# The large adapter learns school essays too, as labelled by itself and base. Start it in two processes.
format_version: 1
model_type: claimgraph-parser
init_from: runs/large-graphs
corpus: aaec
extra_corpus: ../runs/labelled-part-1
extra_per_epoch: 550
output_dir: runs/large

adapter_rank: 16
continue_adapter: true
adapter_int8: true
bf16: false  # int8 is faster

one_block: 0.12
drop_thesis: 0.04
misspell: 0.01

num_train_epochs: 2
per_device_train_batch_size: 1
train_sampling_strategy: group_by_length
learning_rate: 4.0e-4
head_learning_rate: 1.0e-3
warmup_steps: 0.04
attention_dropout: 0
hidden_dropout: 0
eval_strategy: "no"
save_strategy: steps
save_steps: 150
load_best_model_at_end: false
seed: 0
