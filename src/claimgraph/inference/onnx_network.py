"""One stage of the parser's export, as nodes that can be found and replaced.

onnx-ir could do this, but it needs sympy, whose 80 MB would not fit the light install.
"""

import re
import sys
from collections.abc import Container, Iterable, Iterator
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

_FUSED = dict.fromkeys(["DynamicQuantizeMatMul", "MatMulIntegerToFloat"], "com.microsoft")
_FEED_FORWARD = re.compile(r"\d\.(intermediate|output)\.dense\.")  # one export serves these at any width


class Network:
    """The part of an export that computes one stage, with the means to rewrite it."""

    def __init__(self, export: onnx.ModelProto, stage: str, tensors: Any) -> None:
        self.export, self.tensors = export, tensors
        self.inputs = {value.name: value for value in export.graph.input}
        self.nodes = {value: node for node in export.graph.node for value in node.output if value}
        self.constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in export.graph.initializer}
        self.outputs = {value.name: value for value in export.graph.output if value.name.startswith(f"{stage}/")}

    def weight(self, name: str) -> np.ndarray:
        """Decoding trusts the config, so weights of other sizes would give wrong graphs without a word."""
        array, axes = self.tensors.get_tensor(name), self.inputs[name].type.tensor_type.shape.dim
        if array.shape != tuple(axis.dim_value for axis in axes) and not _FEED_FORWARD.search(name):
            sys.exit(f"{name} does not have the size that config.json gives it")
        return array.astype(np.float32, copy=False)

    def add(self, operator: str, *inputs: Any, replacing: NodeProto | None = None, **attributes: Any) -> str:
        """Add a node, and return its result's name. An input that is no name becomes a constant."""
        result = replacing.output[0] if replacing else f"{operator}{len(self.nodes)}"
        names = [value if isinstance(value, str) else f"{result}:{place}" for place, value in enumerate(inputs)]
        for name, value in zip(names, inputs, strict=True):
            if not isinstance(value, str):
                self.constants[name] = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.nodes[result] = helper.make_node(operator, names, [result], domain=_FUSED.get(operator), **attributes)
        return result

    def chain(self, value: str, operator: str, *earlier: str) -> list[NodeProto]:
        """The node that gives `value`, the one that gives its first input, and so on; none if the operators differ."""
        if value not in self.nodes or self.nodes[value].op_type != operator:
            return []
        rest = self.chain(self.nodes[value].input[0], *earlier) if earlier else []
        return [self.nodes[value], *rest] if len(rest) == len(earlier) else []

    def find(self, *operators: str) -> list[list[NodeProto]]:
        """Each `chain` of these operators, from the first to be computed to the last."""
        return [nodes for value in self._needed(self.outputs) if (nodes := self.chain(value, *operators))]

    def _needed(self, outputs: Iterable[str], given: Container[str] = ()) -> Iterator[str]:
        """The values that the outputs depend on, each after its own inputs. One that is `given` needs no other."""
        seen, stack = set(), [(value, False) for value in outputs]
        while stack:
            value, is_ready = stack.pop()
            if is_ready:
                yield value
            elif value not in seen:
                seen.add(value)
                inputs = self.nodes[value].input if value in self.nodes and value not in given else []
                stack += [(value, True), *((name, False) for name in inputs)]

    def serialised(self, *values: str, given: Container[str] = ()) -> bytes:
        """With its weights, and without the nodes that nothing reads.

        Any `values` take the place of its outputs. Floats that are `given` become inputs, and are not computed.
        """
        outputs = {value: helper.make_empty_tensor_value_info(value) for value in values} or self.outputs
        needed, model = list(self._needed(outputs, given)), onnx.ModelProto(ir_version=self.export.ir_version)
        model.opset_import.extend([*self.export.opset_import, helper.make_opsetid("com.microsoft", 1)])
        nodes = [self.nodes[name] for name in needed if name in self.nodes and name not in given]
        model.graph.node.extend({id(node): node for node in nodes}.values())
        model.graph.output.extend(outputs.values())
        for name in needed:
            if name in given:
                model.graph.input.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
            elif name in self.constants:
                model.graph.initializer.append(numpy_helper.from_array(self.constants[name], name))
            elif name in self.inputs and "." in name:  # a weight's key
                model.graph.initializer.append(numpy_helper.from_array(self.weight(name), name))
            elif name in self.inputs:
                model.graph.input.append(self.inputs[name])
        return model.SerializeToString()
