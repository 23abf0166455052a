"""What `model check` costs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from bench.generating import EXAMPLE, generate
from bench.measure import Row, ratio, run, side_by_side, tool
from tests.support import models

CHECK = [tool("layergen"), "model", "check"]


def many_nodes() -> Iterator[Row]:
    def with_nodes(count: int) -> str:
        net, x = models.Net(), "x"
        for _ in range(count // 4):
            y = net.conv(x)
            x = net("Add", x, net("Mul", y, net("Sigmoid", y)))
        return str(net.save(f"{count}.onnx"))

    sizes = (10_000, 1000, 4)
    many, few, start_up = side_by_side(*(partial(run, [*CHECK, with_nodes(count)]) for count in sizes), rounds=5)
    yield ratio("model check of 10,000 nodes, to 1,000", many.seconds, few.seconds, 11)
    yield ratio("the same, less start-up", many.seconds - start_up.seconds, few.seconds - start_up.seconds, 15)


def compiled_model() -> Iterator[Row]:
    path = models.xmodel(parts=["DPU conv2d-fix"] * 400)
    ours, generating = side_by_side(partial(run, [*CHECK, path]), partial(generate, EXAMPLE))
    yield ratio("model check of an xmodel, to generate", ours.seconds, generating.seconds, 1.5)


CASES = (many_nodes, compiled_model)
