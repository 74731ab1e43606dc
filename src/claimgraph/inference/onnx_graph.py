"""A small way to write an ONNX graph over a checkpoint's weights."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_RUNTIME_DOMAIN = "com.microsoft"
_FUSED = {"BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention", "SkipLayerNormalization"}

Value = str  # the name of an input, or of an operator's result


class OnnxGraph:
    """`graph("Add", x, 1.0)` adds an operator. An input that is no `Value` becomes a constant."""

    def __init__(self, weight: Callable[[str], np.ndarray], inputs: Mapping[str, type]) -> None:
        self.weight = weight
        self._graph = helper.make_graph([], "claimgraph", [_declared(*pair) for pair in inputs.items()], [])

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"{operator}{len(self._graph.node)}"
        domain = _RUNTIME_DOMAIN if operator in _FUSED else ""
        self._graph.node.append(helper.make_node(operator, names, [result], result, domain=domain, **attributes))
        return result

    def linear(self, x: Value, name: str) -> Value:
        return self("Add", self("MatMul", x, self.weight(f"{name}.weight").T), self.weight(f"{name}.bias"))

    def as_float(self, x: Value) -> Value:
        return self("Cast", x, to=onnx.TensorProto.FLOAT)

    def serialised(self, **outputs: Value) -> bytes:
        for name, value in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [value], [name]))
            self._graph.output.append(_declared(name, np.float32))
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        return helper.make_model(self._graph, ir_version=9, opset_imports=opsets).SerializeToString()

    def _constant(self, value: Any) -> Value:
        name = f"constant{len(self._graph.initializer)}"
        array = np.asarray(value, dtype=np.float32 if isinstance(value, float) else None)
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def _declared(name: str, dtype: type) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), None)
