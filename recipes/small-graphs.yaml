# The first step of `make small`: a parser with no elements, taught by the first step of `base` as well.
format_version: 1
model_type: claimgraph-parser
encoder: sentence-transformers/all-MiniLM-L6-v2
corpus: aaec
extra_corpus: ../runs/labelled-sample
extra_per_epoch: 600
output_dir: runs/small-graphs

read_title: false
min_component_words: 3
thesis_bonus: 5
structured_loss: true
rare_label_weight: 2

one_block: 0.3
drop_thesis: 0.12
misspell: 0.02

num_train_epochs: 54
per_device_train_batch_size: 16
learning_rate: 2.0e-4
head_learning_rate: 1.0e-3
warmup_steps: 0.05
attention_dropout: 0
freeze_word_embeddings: true
load_best_model_at_end: false
seed: 0
