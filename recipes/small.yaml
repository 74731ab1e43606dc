# The bundled `small` parser: `small-graphs`, taught the elements of school essays. `make small` runs every step.
format_version: 1
model_type: claimgraph-parser
init_from: runs/small-graphs
corpus: aaec
extra_corpus: ../runs/labelled-essays
extra_per_epoch: 2429  # a fifth of them
output_dir: runs/small

read_title: false
min_component_words: 3
structured_loss: true
rare_label_weight: 2

one_block: 0.15
drop_thesis: 0.04
misspell: 0.01

num_train_epochs: 10
per_device_train_batch_size: 4
learning_rate: 2.0e-4
head_learning_rate: 1.5e-3
warmup_steps: 0.04
attention_dropout: 0
freeze_word_embeddings: true
load_best_model_at_end: false
seed: 0
