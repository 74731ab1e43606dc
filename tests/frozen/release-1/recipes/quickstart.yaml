# A tour of training that needs no corpus. 18 model-written essays are too few for a useful model.
format_version: 1
model_type: claimgraph-parser
encoder: sentence-transformers/all-MiniLM-L6-v2
corpus: ../examples/essays
output_dir: runs/quickstart

num_train_epochs: 8
per_device_train_batch_size: 1
learning_rate: 2.0e-4
freeze_word_embeddings: true
