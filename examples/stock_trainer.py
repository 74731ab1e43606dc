"""Train a claimgraph model with transformers' own Trainer, score it, save it, push it and open it again.

python examples/stock_trainer.py --model edu-ap --corpus aaec --encoder FacebookAI/roberta-base --output_dir runs/mine

It also runs under `accelerate launch`, and takes every flag of TrainingArguments.
"""

from dataclasses import dataclass
from pathlib import Path

from transformers import AutoModel, AutoTokenizer, HfArgumentParser, Trainer, TrainingArguments

import claimgraph

MODELS = {
    "tagger": (claimgraph.ClaimgraphTagger, "bio"),
    "edu-ap": (claimgraph.ClaimgraphEduAp, "edu"),
    "parser": (claimgraph.ClaimgraphParser, "document"),
}


@dataclass
class Choices:
    model: str = "tagger"
    corpus: str = "examples/essays"
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"


def main() -> None:
    choices, args = HfArgumentParser((Choices, TrainingArguments)).parse_args_into_dataclasses()
    args.remove_unused_columns = False
    model_class, view = MODELS[choices.model]
    with args.main_process_first():
        corpus = claimgraph.load_corpus(choices.corpus, view)
        model, tokenizer = model_class.from_encoder(choices.encoder), AutoTokenizer.from_pretrained(choices.encoder)
    info = corpus["train"].info
    terms = {"name": Path(choices.corpus).name, "credit": info.description, "terms": info.license}
    model.config.trained_on = [*(model.config.trained_on or []), terms]  # they are saved and pushed with the weights

    trainer = Trainer(
        model,
        args,
        train_dataset=corpus["train"],
        eval_dataset=corpus["validation"],
        data_collator=claimgraph.DataCollator(model, tokenizer),
        compute_metrics=claimgraph.make_compute_metrics(model, tokenizer),
    )
    trainer.train()
    scores = trainer.evaluate()
    trainer.save_model()
    if not trainer.is_world_process_zero():
        return

    print(f"Processes: {args.world_size}.", {name: score for name, score in scores.items() if name.endswith("_100_f1")})
    source = args.output_dir
    if args.hub_model_id:  # Trainer's own --push_to_hub would publish training_args.bin, a pickle
        model.push_to_hub(args.hub_model_id, private=args.hub_private_repo is not False)
        tokenizer.push_to_hub(args.hub_model_id)
        source = args.hub_model_id
    print(AutoModel.from_pretrained(source, trust_remote_code=True).config.id2label)
    print(claimgraph.load(source, backend="torch")("Cities should ban cars, since streets get safer.").components)


if __name__ == "__main__":
    main()
