# The first step of `make base`: a low-rank adapter on roberta-base that learns graphs alone.
format_version: 1
model_type: claimgraph-parser
encoder: FacebookAI/roberta-base
corpus: aaec
output_dir: runs/base-graphs

read_title: false
min_component_words: 3
structured_loss: true
adapter_rank: 32
adapter_int8: true

one_block: 0.08
drop_thesis: 0.06
misspell: 0.02

num_train_epochs: 16
per_device_train_batch_size: 3
learning_rate: 6.0e-4
head_learning_rate: 1.0e-3
warmup_steps: 0.06
attention_dropout: 0
eval_strategy: steps
eval_steps: 192
save_strategy: steps
save_steps: 192
load_best_model_at_end: false
seed: 0
