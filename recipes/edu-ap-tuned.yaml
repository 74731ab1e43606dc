# EDU-AP with higher rates that decay, and the epoch chosen by validation F1.
format_version: 1
model_type: claimgraph-edu-ap
encoder: FacebookAI/roberta-base
corpus: aaec
output_dir: runs/edu-ap-tuned

context: prompt
edge_loss_weight: 0.95
beta: 0.85

num_train_epochs: 10
per_device_train_batch_size: 4
learning_rate: 6.0e-5
head_learning_rate: 2.0e-4
