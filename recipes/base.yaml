# `make base`: a low-rank adapter on roberta-base, which learns graphs from AAEC and elements from PERSUADE.
format_version: 1
model_type: claimgraph-parser
encoder: FacebookAI/roberta-base
encoder_revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
corpus: aaec
extra_corpus: persuade
extra_per_epoch: 2429  # a fifth of it
other_writing: other-writing
other_per_epoch: 300
output_dir: runs/base

read_title: false
min_component_words: 3
structured_loss: true
rare_label_weight: 2
element_loss_weight: 6
adapter_rank: 32
adapter_int8: true

one_block: 0.08
drop_thesis: 0.03
misspell: 0.01

num_train_epochs: 10
per_device_train_batch_size: 4
train_sampling_strategy: group_by_length
learning_rate: 5.0e-4
head_learning_rate: 1.2e-3
warmup_steps: 0.03
attention_dropout: 0
hidden_dropout: 0
freeze_from: 0.5
eval_strategy: steps
eval_steps: 0.1
save_strategy: steps
save_steps: 0.01
load_best_model_at_end: false
seed: 0
