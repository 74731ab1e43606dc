# The small parser on AbstRCT's abstracts of clinical trials.
format_version: 1
model_type: claimgraph-parser
encoder: sentence-transformers/all-MiniLM-L6-v2
corpus: abstrct
output_dir: runs/abstrct

num_train_epochs: 10
per_device_train_batch_size: 4
learning_rate: 2.0e-4
freeze_word_embeddings: true
