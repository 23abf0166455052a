"""Models that consist almost entirely of weights."""

import numpy
from google.protobuf.internal.encoder import _VarintBytes

from tests.support import models
from tests.support.cli import write


def heavy_model(suffix, size):
    return {".onnx": _onnx, ".xmodel": _xmodel, ".tflite": _tflite}[suffix](f"{size}{suffix}", size)


def _onnx(path, size):
    channels, net = size // (16 * 4 * 2), models.Net()
    x = net("Conv", "x", numpy.zeros((channels, 16, 1, 1), "float32"))
    net("Conv", net("Relu", x), numpy.zeros((16, channels, 1, 1), "float32"))
    return net.save(path)


def _field(number, content):
    return _VarintBytes(number << 3 | 2) + _VarintBytes(len(content)) + content


def _xmodel(path, size):
    """With one more operator, whose attribute `data` is a byte string."""
    data = _field(1, b"data") + _field(2, _field(12, _field(1, bytes(size))))
    operator = _field(1, b"weights") + _field(2, b"const-fix") + _field(3, data)
    return write(path, _field(5, operator) + models.xmodel(path).read_bytes())


def _tflite(path, size):
    return models.lite("RELU", "LOGISTIC", path=path, weights=size)
