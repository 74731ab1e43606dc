# What does starting from `small` gain with 20 training texts? Each run keeps its last epoch, so it needs no others.
format_version: 1
recipe: ../fine-tune.yaml
output_dir: runs/few-texts

max_train_documents: 20
eval_strategy: "no"
save_strategy: "no"

folds: 5
settings:
  plain-encoder: {init_from: null, encoder: sentence-transformers/all-MiniLM-L6-v2, learning_rate: 2.0e-4}
  from-small: {init_from: small}

protocol: graph
measures: [span_100, component_100, unlabelled_relation_100, relation_100]
