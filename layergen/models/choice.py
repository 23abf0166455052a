"""Which accelerators a model is held against."""

from __future__ import annotations

from pathlib import Path

from layergen.fpga.files import Unreadable
from layergen.models import HALS
from layergen.models.accelerators import accelerators
from layergen.models.compiled import check_compiled
from layergen.models.destination import Destination
from layergen.models.graph import Graph
from layergen.models.prediction import predict
from layergen.models.report import Report

_TAKES = {"dpu": "an .xmodel or an .onnx", "tidl": "an .onnx or a .tflite", "nnapi": "a .tflite"}


class OtherAccelerator(Unreadable):
    """The model is sound, but in a format that this accelerator does not take."""


def examine(graph: Graph, path: Path, destination: Destination) -> list[Report]:
    kind, hals = destination.kind, destination.hals
    if graph.format == "xmodel" and kind in (None, "dpu"):
        return [check_compiled(graph, path, destination)]
    names = [hal for hal in HALS if hal in hals] if kind == "nnapi" else [kind] if kind else list(accelerators())
    fitting = [accelerators()[name] for name in names if graph.format in accelerators()[name].formats]
    if kind and not fitting:
        raise OtherAccelerator(f"is not for this accelerator, which takes {_TAKES[kind]}")
    return [predict(graph, path, accelerator, destination) for accelerator in fitting]
