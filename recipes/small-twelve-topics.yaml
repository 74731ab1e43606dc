# The second step of `make small`: school essays on 12 of PERSUADE's 15 topics. The other three then show how well the
# model does on a new topic. three-topics.txt has the ids of their essays; the topics were found by clustering.
format_version: 1
model_type: claimgraph-parser
init_from: runs/small-graphs
corpus: aaec
extra_corpus: ../runs/twelve-topics
extra_per_epoch: 2438  # a quarter of them
output_dir: runs/small-twelve-topics

read_title: false
min_component_words: 3
thesis_bonus: 0
structured_loss: true
rare_label_weight: 2

one_block: 0.15
drop_thesis: 0.04
misspell: 0.01

num_train_epochs: 4
per_device_train_batch_size: 6
learning_rate: 2.0e-4
head_learning_rate: 1.5e-3
warmup_steps: 0.05
attention_dropout: 0
hidden_dropout: 0
freeze_word_embeddings: true
load_best_model_at_end: false
seed: 0
