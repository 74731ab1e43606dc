"""The demo's tab that starts `claimgraph learn` on the saved corrections."""

from html import escape
from itertools import count
from pathlib import Path

import gradio as gr

from claimgraph.errors import ClaimgraphError
from claimgraph.files import visible_files

_INTRODUCTION = (
    "If you keep making the same correction, the model may learn to make it for you. Correct about 30 essays in "
    "full, and then press the button. The model that runs now stays as it is."
)


def learning_tab(corrections: Path, model: str, device: str | None) -> None:
    """A new model is saved beside the folder of `corrections`, under a name that is free."""

    def learned() -> str:
        from claimgraph.learning.comparison import describe
        from claimgraph.learning.run import learn

        if not visible_files(corrections):
            return "<p>No corrections are saved yet. Upload some essays, and correct their marks.</p>"
        places = (corrections.with_name("my-model" + f"-{number}" * (number > 1)) for number in count(1))
        try:
            result = learn(corrections, model, next(own for own in places if not own.exists()), device)
        except (ClaimgraphError, OSError) as error:
            return f"<p>{escape(str(error))}</p>"
        parts = describe(result, "html").split("\n\n")
        return "".join(part if part.startswith("<table>") else f"<p>{escape(part)}</p>" for part in parts)

    with gr.Tab("Teach the model", id="learn"):
        gr.Markdown(_INTRODUCTION)
        button = gr.Button("Learn from my corrections", variant="primary")
        answer = gr.HTML(html_template='<div role="status">${value}</div>', elem_id="learned", min_height=64)
        button.click(learned, None, answer, concurrency_id="model", api_visibility="private")
