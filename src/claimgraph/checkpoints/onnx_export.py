"""Trace the parser with torch's exporter. The result holds no weights: each is an input, named by its key."""

from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from onnxscript import ir, optimizer
from onnxscript import opset23 as op
from onnxscript.function_libs.torch_lib.ops.core import aten_lstm
from transformers.initialization import no_init_weights

from claimgraph.files import replacing
from claimgraph.model_code.modeling_parser import ClaimgraphParser
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_parser import element_inputs, span_inputs

_FREE_AXES = {"input_ids": [1], "candidates": [0, 1]}  # of any other input, only the first axis varies

# Torch traces an LSTM step by step, which is slow and can fix the number of steps. This twin stays one operator.
torch.library.define("claimgraph::lstm", str(torch.ops.aten.lstm.input._schema).removeprefix("aten::lstm.input"))
_OPERATORS = {
    torch.ops.claimgraph.lstm.default: aten_lstm,
    torch.ops.aten.log_sigmoid.default: lambda x: op.Neg(op.Softplus(op.Neg(x))),  # the stock one underflows
}


@torch.library.register_fake("claimgraph::lstm")
def _lstm_shapes(steps: Any, state: list, _weights: list, _biased: bool, layers: int, *_: Any) -> tuple:
    return steps.new_empty(*steps.shape[:2], len(state[0]) // layers * state[0].shape[2]), *map(torch.clone, state)


def export_network(config: dict[str, Any], file: Path) -> None:
    """Write one graph with all stages of the parser that `config` describes. Outputs are named as `spans/types`."""
    with no_init_weights():
        model = ClaimgraphParser(ClaimgraphParser.config_class.from_dict(config)).float().eval()
    document = Document.from_text("Ban cars. They are loud. They are slow, too. So we should all walk to work.")
    window = {"input_ids": np.zeros((1, 7), np.int64), "word_index": np.arange(5)}
    spans = span_inputs(document, [range(start, start + 2) for start in range(0, 12, 2)], 2, across_paragraphs=False)
    clauses = element_inputs(document)
    words = {"word_vectors": np.zeros((len(document.body), model.encoder.config.hidden_size), np.float32)}
    example = {name: torch.tensor(array) for name, array in (words | window | spans | clauses).items()}

    def all_stages(inputs: dict[str, Any]) -> dict[str, torch.Tensor]:
        stages = {"words": model.score_words(inputs["input_ids"], None, inputs["word_index"])}
        stages["spans"] = model.score_spans(inputs["word_vectors"], **{name: inputs[name] for name in spans})
        if model.elements:
            stages["elements"] = model.elements(inputs["word_vectors"], **{name: inputs[name] for name in clauses})
        return {f"{stage}/{name}": scores for stage, outputs in stages.items() for name, scores in outputs.items()}

    axes = {name: dict.fromkeys(_FREE_AXES.get(name, [0]), torch.export.Dim.DYNAMIC) for name in example}
    with patch.object(model, "forward", all_stages), patch("torch._VF.lstm", torch.ops.claimgraph.lstm):
        program = torch.export.export(model, (example,), dynamic_shapes=(axes,))
    names = {"input_names": list(example), "output_names": program.call_spec.out_spec.context}
    settings: Any = {"custom_translation_table": _OPERATORS, "opset_version": 23, "optimize": False, "verbose": False}
    network = torch.onnx.export(program, **names, **settings).model  # type: ignore[union-attr]
    for name in sorted(network.graph.initializers.keys() & model.state_dict().keys()):
        network.graph.inputs.append(network.graph.initializers.pop(name))
        network.graph.inputs[-1].const_value = None
    optimizer.optimize(network)  # only now, or it would fold the weights into other constants
    graph = (proto := ir.to_proto(network)).graph
    graph.ClearField("value_info")
    proto.ClearField("producer_version")  # it differs between torch's CPU and CUDA builds
    for part in (proto, graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")  # with stack traces, and so this machine's paths
    with replacing(file) as temporary:
        temporary.write_bytes(proto.SerializeToString())
