# The bundled `edu-segmenter`. `make edu-segmenter` trains it and packs the result.
format_version: 1
model_type: claimgraph-segmenter
encoder: sentence-transformers/all-MiniLM-L6-v2
corpus: gum
output_dir: runs/edu-segmenter

window: 256
adapter_rank: 32

num_train_epochs: 6
per_device_train_batch_size: 1
learning_rate: 2.0e-3
head_learning_rate: 2.0e-3
seed: 0
