# The shuffling paper's tagger: BERT-base, up to 15 epochs, patience 5.
# The paper gives no casing, rate or batch size; those are the usual ones for tagging with BERT.
format_version: 1
model_type: claimgraph-tagger
encoder: google-bert/bert-base-cased
corpus: aaec
output_dir: runs/tagger

labels: 7
level: paragraph

num_train_epochs: 15
early_stopping_patience: 5
per_device_train_batch_size: 2
learning_rate: 5.0e-5
head_learning_rate: 1.0e-3
