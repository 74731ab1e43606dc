# The tagger at a size that a CPU can cross-validate: MiniLM at the small parser's rate, and fewer epochs.
format_version: 1
model_type: claimgraph-tagger
encoder: sentence-transformers/all-MiniLM-L6-v2
corpus: aaec
output_dir: runs/tagger-small

labels: 7
level: paragraph

num_train_epochs: 6
per_device_train_batch_size: 2
learning_rate: 2.0e-4
head_learning_rate: 1.0e-3
freeze_word_embeddings: true
