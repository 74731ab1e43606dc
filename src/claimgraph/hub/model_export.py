"""Any model as a standard checkpoint folder, with this release's model code."""

from pathlib import Path

from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.files import new_folder, write_text
from claimgraph.hub.cards import CARD, card_of, loading_from


def export_model(model: str, out: Path) -> None:
    with new_folder(out) as folder:
        source = find_checkpoint(model)
        from claimgraph.checkpoints.models import load_model, quiet_loading  # slow, so only once the model is found

        with quiet_loading():
            for part in load_model(source):
                part.save_pretrained(folder)
        write_text(folder / CARD, loading_from(None, card_of(source, out.resolve().name)))
