"""Serve the demo, with no telemetry."""

import os
import signal
from pathlib import Path
from tempfile import TemporaryDirectory

from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.inference.parser import load
from claimgraph.text import MAX_DOCUMENT_BYTES


def serve(model: str, *, device: str | None = None, port: int | None = None, host: str | None = "127.0.0.1") -> None:
    """Runs until it is interrupted, and then deletes the uploads. With no host, Gradio's own settings name it."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="claimgraph-demo-") as folder:
        os.environ["GRADIO_TEMP_DIR"] = folder
        import gradio as gr

        from claimgraph.demo.page import build_page

        page = build_page(load(model, device=device), Path(folder))
        try:
            _, address, _ = page.launch(
                server_name=host,
                server_port=port,
                share=False,
                ssr_mode=False,
                quiet=True,
                prevent_thread_lock=True,
                footer_links=[],
                max_file_size=MAX_DOCUMENT_BYTES,
                theme=gr.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"]),
            )
        except OSError as error:
            raise ClaimgraphError(
                f"the demo could not start: {first_line(error).split('.')[0]}. Give another --port."
            ) from None
        print(f"Open {address} in a browser. Press Ctrl+C to stop.", flush=True)
        page.block_thread()
