# The last step of `make small`: school essays on all topics. The model's settings are inherited.
format_version: 1
model_type: claimgraph-parser
init_from: runs/small-twelve-topics
corpus: aaec
extra_corpus: ../runs/labelled-essays
extra_per_epoch: 1000
output_dir: runs/small

thesis_bonus: 5  # for a model that is fine-tuned from it with no elements

one_block: 0.15
drop_thesis: 0.04
misspell: 0.01

num_train_epochs: 7
per_device_train_batch_size: 6
learning_rate: 1.5e-4
head_learning_rate: 1.0e-3
warmup_steps: 0.05
freeze_word_embeddings: true
load_best_model_at_end: false
seed: 1
