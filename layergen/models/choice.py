"""Which accelerators a model is held against."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from layergen.fpga.files import Unreadable
from layergen.models import HALS, read_model
from layergen.models.accelerators import accelerators
from layergen.models.check import Report, check_compiled, predict
from layergen.models.graph import Graph

_TAKES = {"dpu": "an .xmodel or an .onnx", "tidl": "an .onnx or a .tflite", "nnapi": "a .tflite"}


class OtherAccelerator(Unreadable):
    """The model is sound, but in a format that this accelerator does not take."""


def examine(path: Path, kind: str | None, dpu: str | None, hals: Collection[str] = HALS) -> tuple[Graph, list[Report]]:
    """`kind` is dpu, tidl or nnapi. Without it, all that take the format are asked."""
    graph = read_model(path)
    if graph.format == "xmodel" and kind in (None, "dpu"):
        return graph, [check_compiled(graph, path, dpu)]
    names = [hal for hal in HALS if hal in hals] if kind == "nnapi" else [kind] if kind else list(accelerators())
    fitting = [accelerators()[name] for name in names if graph.format in accelerators()[name].formats]
    if kind and not fitting:
        raise OtherAccelerator(f"is not for this accelerator, which takes {_TAKES[kind]}")
    return graph, [predict(graph, path, accelerator, dpu) for accelerator in fitting]
