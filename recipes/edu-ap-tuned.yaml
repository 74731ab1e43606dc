# EDU-AP in about half the paper's epochs: higher rates that decay, and the epoch chosen by validation F1.
format_version: 1
model_type: claimgraph-edu-ap
encoder: FacebookAI/roberta-base
corpus: aaec
output_dir: runs/edu-ap-tuned

context: prompt
edge_loss_weight: 0.95
word_loss_weight: 4
beta: 0.85

num_train_epochs: 8
per_device_train_batch_size: 2
learning_rate: 6.0e-5
head_learning_rate: 4.0e-4
warmup_steps: 0.06
attention_dropout: 0
freeze_word_embeddings: true
