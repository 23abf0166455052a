#!/usr/bin/env python3
"""Print what YOLO sees: yolo-detect XMODEL CAMERA_OR_VIDEO."""

import sys

import cv2
import numpy
import vart
import xir

BINS = 16
"""Each side of a box is a distribution over this many distances from its cell."""
LEAST_SCORE, MOST_OVERLAP = 0.25, 0.45


def decode(cells, size):
    """The boxes (left, top, width, height), scores and classes of one map of rows x columns x channels."""
    scores = 1 / (1 + numpy.exp(-cells[..., 4 * BINS :]))
    rows, columns = numpy.nonzero(scores.max(-1) > LEAST_SCORE)
    bins = cells[rows, columns, : 4 * BINS].reshape(-1, 4, BINS)
    weights = numpy.exp(bins - bins.max(-1, keepdims=True))
    sides = weights @ numpy.arange(BINS) / weights.sum(-1)
    centres = numpy.stack([columns, rows], -1) + 0.5
    boxes = numpy.concatenate([centres - sides[:, :2], sides[:, :2] + sides[:, 2:]], -1) * size / len(cells)
    return boxes, scores[rows, columns].max(-1), scores[rows, columns].argmax(-1)


def detect(runner, frame):
    [taken], given = runner.get_input_tensors(), runner.get_output_tensors()
    size = taken.dims[1]
    pixels = cv2.resize(frame, (size, size))[None, ..., ::-1] / 255 * 2.0 ** taken.get_attr("fix_point")
    outputs = [numpy.empty(tensor.dims, numpy.int8) for tensor in given]
    inputs = [numpy.ascontiguousarray(pixels.round().clip(-128, 127), numpy.int8)]
    runner.wait(runner.execute_async(inputs, outputs))
    maps = (output[0] / 2.0 ** tensor.get_attr("fix_point") for output, tensor in zip(outputs, given, strict=True))
    boxes, scores, classes = map(numpy.concatenate, zip(*(decode(cells, size) for cells in maps), strict=True))
    boxes *= numpy.tile(frame.shape[1::-1], 2) / size
    kept = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), LEAST_SCORE, MOST_OVERLAP)
    return [(classes[index], scores[index], boxes[index]) for index in numpy.ravel(kept)]


def main(model, source):
    graph = xir.Graph.deserialize(model)
    parts = graph.get_root_subgraph().toposort_child_subgraph()
    [part] = (each for each in parts if each.has_attr("device") and each.get_attr("device") == "DPU")
    runner, video = vart.Runner.create_runner(part, "run"), cv2.VideoCapture(source)
    while (frame := video.read()[1]) is not None:
        for kind, score, box in detect(runner, frame):
            print(f"class {kind} score {score:.2f} box", *box.round().astype(int), flush=True)
    sys.exit(f"no more frames from {source}")


if __name__ == "__main__":
    main(*sys.argv[1:])
