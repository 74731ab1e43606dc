"""Serve the demo, or write it as the folder of a Gradio Space, with its own copy of claimgraph and the model."""

import os
import re
import shutil
from importlib import metadata, resources
from pathlib import Path

from claimgraph.checkpoints.bundles import CHECKPOINT_FILES, WEIGHTS, bundled_names, bundles_for
from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.demo.uploads import uploads_folder
from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.files import new_folder
from claimgraph.inference.parser import load
from claimgraph.inputs.zips import MAX_ZIP_BYTES
from claimgraph.report.handback.wording import read_wording

_MAPPED_PACKAGES = ["model_code", "dataset_script", "evaluate_metric"]  # in a clone, they lie outside the package
_APP = """import os

from claimgraph.demo.server import serve

os.chdir(os.path.dirname(os.path.abspath(__file__)))
serve({model!r}, host=None)
"""
_CARD = """---
title: claimgraph
sdk: gradio
sdk_version: {version}
python_version: "3.11"
app_file: app.py
short_description: See the argument of a persuasive essay
---

Paste an essay or upload a class's files, read and correct the report, and download the graphs.

The code is under Apache-2.0. claimgraph's bundled weights are for non-commercial research only, and a model's card
names its terms. Essays that visitors give are processed on the Space's machine.
"""


def serve(
    model: str,
    *,
    device: str | None = None,
    port: int | None = None,
    host: str | None = "127.0.0.1",
    corrections: Path | None = None,
    wording: Path | None = None,
) -> None:
    """Runs until it is interrupted, and then deletes the uploads. With no host, Gradio's own settings name it.

    With no folder of `corrections`, they are deleted with the uploads, and each visitor sees only their own.
    """
    if corrections and corrections.exists() and not corrections.is_dir():
        raise ClaimgraphError(f"{corrections} is a file. Give --corrections a folder to save your corrections in.")
    read_wording(wording)  # a mistake in it is told at once
    with uploads_folder() as folder:
        os.environ["GRADIO_TEMP_DIR"] = str(folder)
        import gradio as gr

        from claimgraph.demo.batches import OpenBatches
        from claimgraph.demo.drafts import drafts_routes
        from claimgraph.demo.page import HEAD, build_page
        from claimgraph.demo.routes import routes

        parser = load(model, device=device)
        batches = OpenBatches(folder, corrections)
        page = build_page(parser, batches, model, device)
        theme = gr.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"])
        try:
            _, address, _ = page.launch(
                server_name=host,
                server_port=port,
                share=False,
                ssr_mode=False,
                quiet=True,
                prevent_thread_lock=True,
                footer_links=[],
                max_file_size=MAX_ZIP_BYTES,
                app_kwargs={"routes": [*routes(parser, batches, wording), *drafts_routes(batches)]},
                head=HEAD,
                theme=theme.set(body_text_color_subdued="*neutral_600"),
            )
        except OSError as error:
            raise ClaimgraphError(
                f"the demo could not start: {first_line(error).split('.')[0]}. Give another --port."
            ) from None
        print(f"Open {address} in a browser. Press Ctrl+C to stop.", flush=True)
        if corrections:
            print(f"Your corrections are saved in {corrections.resolve()}.", flush=True)
        page.block_thread()


def export_space(model: str, out: Path) -> None:
    """A bundled model travels compact, and any other as its checkpoint's files."""
    checkpoint = None if model in bundled_names() else find_checkpoint(model)
    with new_folder(out) as folder:
        _copy_package(folder / "claimgraph")
        if checkpoint:
            (folder / "model").mkdir()
            for name in ["model.safetensors", *CHECKPOINT_FILES, *["README.md"] * (checkpoint / "README.md").exists()]:
                shutil.copyfile(checkpoint / name, folder / "model" / name)
        else:
            for name in bundles_for(model):
                shutil.copytree(WEIGHTS / name, folder / "claimgraph" / "checkpoints" / "weights" / name)
        for file in metadata.files("claimgraph") or []:
            if file.name.startswith("LICENSE"):
                shutil.copyfile(str(file.locate()), folder / file.name)
        (folder / "app.py").write_text(_APP.format(model="model" if checkpoint else model), encoding="utf-8")
        (folder / "README.md").write_text(_CARD.format(version=metadata.version("gradio")), encoding="utf-8")
        (folder / "requirements.txt").write_text(_requirements(), encoding="utf-8")


def _copy_package(target: Path) -> None:
    unwanted = shutil.ignore_patterns("__pycache__", "weights")
    for name in ["", *_MAPPED_PACKAGES]:
        source = resources.files(f"claimgraph.{name}".rstrip("."))
        shutil.copytree(str(source), target / name, ignore=unwanted, dirs_exist_ok=True)


def _requirements() -> str:
    """Ours and those of the office extra. The Space installs Gradio itself."""
    lines = [re.sub(r"; *extra == .office.$", "", line) for line in metadata.requires("claimgraph") or []]
    return "".join(f"{line}\n" for line in lines if "extra ==" not in line)
