"""What to change in an ONNX model for the DPU, by pattern and not by node."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from layergen.models.accelerators import Verdict, holds
from layergen.models.fingerprint import KV260_B4096
from layergen.models.graph import Graph, Node
from layergen.models.traits import Traits


@dataclass(frozen=True)
class Advice:
    pattern: str
    count: int
    first: str
    """The name of a node where it occurs."""
    change: str
    exact: bool
    """If not, the model computes something else and must be retrained."""


def _gated_by(gate: str) -> Callable[[Node, Graph], bool]:
    return lambda node, graph: (
        node.op == "Mul" and any(other.op == gate and other.inputs[0] in node.inputs for other in graph.before(node))
    )


def _is(ops: str, *conditions: str) -> Callable[[Node, Graph], bool]:
    return lambda node, graph: (
        node.op in ops.split() and all(holds(condition, Traits(node, graph, KV260_B4096)) for condition in conditions)
    )


def _is_hard_swish(node: Node, graph: Graph) -> bool:
    clips = (other for other in graph.before(node) if node.op == "Mul" and other.op == "Clip")
    spelt_out = any(add.op == "Add" and add.inputs[0] in node.inputs for clip in clips for add in graph.before(clip))
    return node.op == "HardSwish" or spelt_out or _gated_by("HardSigmoid")(node, graph)


_PATTERNS = (
    ("SiLU", _gated_by("Sigmoid"), "use ReLU, or LeakyReLU with a slope of 26/256", False),
    ("Hardswish", _is_hard_swish, "its Mul may split the graph: use Hardsigmoid, ReLU or LeakyReLU", False),
    (
        "chunk or split of channels",
        _is("Split Slice", "rank is 4", "axis is C", "step is 1"),
        "take each part with a 1x1 convolution whose weights are 0 and 1, or divide the filters of the one before",
        True,
    ),
    (
        "slice with step 2 (Focus)",
        _is("Slice", "step is 2"),
        "use one 2x2 convolution with stride 2 whose weights are 0 and 1",
        True,
    ),
    (
        "attention: MatMul of two feature maps",
        _is("MatMul", "variables > 1"),
        "use an elementwise Mul, which also does away with the permutes around it",
        False,
    ),
    ("Softmax inside the network", _is("Softmax"), "use Hardsigmoid", False),
    (
        "HardSigmoid with ONNX's default slope",
        _is("HardSigmoid", "alpha is 0.2", "after_conv"),
        "scale the weights and the bias of the convolution before it by 1.2, and set alpha to 1/6",
        True,
    ),
)


def advise(graph: Graph, verdicts: Mapping[Node, Verdict]) -> list[Advice]:
    head = _head(graph)
    advice = []
    for pattern, matches, change, exact in _PATTERNS:
        if found := [node for node in graph.nodes if node not in head and matches(node, graph)]:
            advice.append(Advice(pattern, len(found), found[0].name, change, exact))
    if left := [node for node in graph.nodes if node in head and verdicts[node].place != "accelerator"]:
        change = "end the model at its last trained layers, and decode in the application"
        advice.append(Advice("post-processing in the head", len(left), left[0].name, change, exact=True))
    return advice


def _head(graph: Graph) -> set[Node]:
    """The nodes after which nothing is trained."""
    head: set[Node] = set()
    for node in reversed(graph.nodes):
        weighted = node.op in ("Conv", "ConvTranspose", "Gemm", "MatMul") and "constant" in node.attributes
        # YOLO's box decoder is a fixed convolution over a Softmax, to one channel.
        fixed = weighted and node.attributes["constant"][:1] == (1,) and _follows_softmax(node, graph)
        if (fixed or not weighted) and all(later in head for later in graph.after(node)):
            head.add(node)
    return head


def _follows_softmax(node: Node, graph: Graph) -> bool:
    near = graph.before(node)
    return any(other.op == "Softmax" for other in (*near, *(far for one in near for far in graph.before(one))))
