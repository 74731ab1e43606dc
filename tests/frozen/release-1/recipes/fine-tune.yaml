# Fine-tune the bundled parser on a few texts. Name yours with --corpus.
format_version: 1
model_type: claimgraph-parser
init_from: small
corpus: microtexts
output_dir: runs/fine-tune

num_train_epochs: 15
per_device_train_batch_size: 2
learning_rate: 1.0e-4
freeze_word_embeddings: true
