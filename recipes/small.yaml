# `make small`: a narrowed MiniLM, which learns from AAEC and from PERSUADE as `base` labelled it.
format_version: 1
model_type: claimgraph-parser
encoder: sentence-transformers/all-MiniLM-L6-v2
encoder_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
feed_forward_width: 256
corpus: aaec
extra_corpus: ../runs/labelled-essays
extra_per_epoch: 2429  # a fifth of it
other_writing: other-writing
other_per_epoch: 300
output_dir: runs/small

read_title: false
min_component_words: 3
thesis_bonus: 5  # for a model that is fine-tuned from it with no elements
structured_loss: true
rare_label_weight: 2
element_loss_weight: 6
teacher_weight: 0.7

one_block: 0.1
drop_thesis: 0.03
misspell: 0.01

num_train_epochs: 20
per_device_train_batch_size: 6
train_sampling_strategy: group_by_length
learning_rate: 2.0e-4
head_learning_rate: 1.0e-3
warmup_steps: 0.03
attention_dropout: 0
hidden_dropout: 0
freeze_word_embeddings: true
eval_strategy: steps
eval_steps: 0.1
save_strategy: steps
save_steps: 0.02
load_best_model_at_end: false
seed: 0
