# The teacher with another encoder. It takes twice as long for an epoch.
format_version: 1
model_type: claimgraph-parser
encoder: answerdotai/ModernBERT-base
corpus: aaec
output_dir: runs/teacher-modernbert

drop_title: 0.35
one_block: 0.1
drop_thesis: 0.05
misspell: 0.02

num_train_epochs: 9
per_device_train_batch_size: 4
learning_rate: 1.0e-4
head_learning_rate: 1.0e-3
