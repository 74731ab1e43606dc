# The bundled `edu-ap`: the paper's best row as a low-rank adapter. `make edu-ap` trains and packs it.
format_version: 1
model_type: claimgraph-edu-ap
encoder: FacebookAI/roberta-base
corpus: aaec
output_dir: runs/edu-ap-bundled

context: prompt
edge_loss_weight: 0.95
word_loss_weight: 4
beta: 0.85
delta: one-sided
adapter_rank: 16
adapter_int8: true
bf16: false

num_train_epochs: 12
per_device_train_batch_size: 2
learning_rate: 7.0e-4
head_learning_rate: 3.0e-4
warmup_steps: 0.06
attention_dropout: 0
seed: 0
