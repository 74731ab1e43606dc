# EDU-AP as in its paper's best row: roberta-base, the δ penalty and the prompt.
# The authors' batch is 8 paragraphs; two essays hold about nine.
format_version: 1
model_type: claimgraph-edu-ap
encoder: FacebookAI/roberta-base
corpus: aaec
output_dir: runs/edu-ap

context: prompt
edge_loss_weight: 0.95
beta: 0.85

num_train_epochs: 15
early_stopping_patience: 2
metric_for_best_model: loss
per_device_train_batch_size: 2
learning_rate: 1.0e-5
head_learning_rate: 1.0e-5
lr_scheduler_type: constant
warmup_steps: 0
