# The bundled `small` parser. `make small` trains it and packs the result.
format_version: 1
model_type: claimgraph-parser
encoder: sentence-transformers/all-MiniLM-L6-v2
corpus: aaec
output_dir: runs/small

drop_title: 0.25
one_block: 0.2

num_train_epochs: 14
per_device_train_batch_size: 2
learning_rate: 2.0e-4
head_learning_rate: 1.0e-3
freeze_word_embeddings: true
seed: 0
