# The bundled `tagger`: the paper's model as a low-rank adapter, on a stronger encoder. `make tagger` trains and packs it.
format_version: 1
model_type: claimgraph-tagger
encoder: FacebookAI/roberta-base
corpus: aaec
output_dir: runs/tagger-bundled

labels: 7
level: paragraph
adapter_rank: 32
adapter_int8: true
bf16: false

num_train_epochs: 6
per_device_train_batch_size: 2
learning_rate: 6.0e-4
head_learning_rate: 1.0e-3
warmup_steps: 0.06
attention_dropout: 0
seed: 0
