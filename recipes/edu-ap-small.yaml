# EDU-AP at a size that a CPU can train.
format_version: 1
model_type: claimgraph-edu-ap
encoder: sentence-transformers/all-MiniLM-L6-v2
corpus: aaec
output_dir: runs/edu-ap-small

num_train_epochs: 5
per_device_train_batch_size: 2
learning_rate: 2.0e-4
head_learning_rate: 5.0e-4
attention_dropout: 0
freeze_word_embeddings: true
