# A low-rank adapter on roberta-large that learns graphs alone. Start it in two processes: a step is then two essays.
format_version: 1
model_type: claimgraph-parser
encoder: FacebookAI/roberta-large
corpus: aaec
output_dir: runs/large-graphs

read_title: false
min_component_words: 3
structured_loss: true
rare_label_weight: 2
adapter_rank: 16
adapter_int8: true
bf16: false  # int8 is faster

one_block: 0.08
drop_thesis: 0.04
misspell: 0.01

num_train_epochs: 9
per_device_train_batch_size: 1
learning_rate: 5.0e-4
head_learning_rate: 8.0e-4
warmup_steps: 0.05
attention_dropout: 0
eval_strategy: steps
eval_steps: 429
save_strategy: steps
save_steps: 143
load_best_model_at_end: false
seed: 0
