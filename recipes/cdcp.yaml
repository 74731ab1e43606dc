# The small parser on CDCP's public comments, whose links form a graph.
format_version: 1
model_type: claimgraph-parser
encoder: sentence-transformers/all-MiniLM-L6-v2
corpus: cdcp
output_dir: runs/cdcp

num_train_epochs: 10
per_device_train_batch_size: 6
learning_rate: 2.0e-4
attention_dropout: 0
freeze_word_embeddings: true
