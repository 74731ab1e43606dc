# The small parser on AAEC alone, to compare with published systems.
format_version: 1
model_type: claimgraph-parser
encoder: sentence-transformers/all-MiniLM-L6-v2
corpus: aaec
output_dir: runs/parser-small

read_title: false
min_component_words: 3
structured_loss: true

num_train_epochs: 10
per_device_train_batch_size: 2
learning_rate: 2.0e-4
head_learning_rate: 1.0e-3
attention_dropout: 0
freeze_word_embeddings: true
