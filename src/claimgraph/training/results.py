"""What a run's results.json holds."""

from typing import Any

from claimgraph.training.trainer import GraphTrainer

FORMAT_VERSION = 1


def results_at(trainer: GraphTrainer, step: int) -> dict[str, Any]:
    """`kept` and `validation` describe the weights of that step, and are None if those were not scored."""
    history = {entry["step"]: entry for entry in trainer.state.log_history if "validation" in entry}
    epochs = {
        scored: {"epoch": entry["epoch"], **{measure: entry[f"eval_{measure}"] for measure in trainer.task.measures}}
        for scored, entry in history.items()
    }
    return {
        "format_version": FORMAT_VERSION,
        "protocol": trainer.task.protocol,
        "training_documents": len(trainer.train_dataset),
        "validation_documents": len(trainer.eval_dataset),
        "precision": trainer.precision,
        "processes": trainer.args.world_size,
        "kept": epochs.get(step),
        "validation": history[step]["validation"] if step in history else None,
        "validation_f1": list(epochs.values()),
    }


def final_results(trainer: GraphTrainer) -> dict[str, Any]:
    state = trainer.state
    went_back = trainer.args.load_best_model_at_end and state.best_model_checkpoint
    return results_at(trainer, state.best_global_step if went_back else state.global_step)
