"""Change an Ultralytics YOLO11 so that all of it fits AMD's DPU, and train or export it.

python for_dpu.py train yolo11n.pt coco.yaml
python for_dpu.py export runs/detect/train/weights/best.pt yolo.onnx
"""

import argparse
import copy

import torch
from torch import nn
from ultralytics import YOLO
from ultralytics.models.yolo.detect import DetectionTrainer
from ultralytics.nn.modules.block import C2PSA, Attention, C2f
from ultralytics.nn.modules.conv import Conv

SIZE = 640


def half_of(layer, index):
    """A convolution with half of the filters. Two of them give the same numbers as one with a chunk after it."""
    width = layer.conv.out_channels // 2
    half = Conv(layer.conv.in_channels, width)
    half.act = copy.deepcopy(layer.act)
    state = layer.state_dict().items()
    half.load_state_dict({key: value.chunk(2)[index] if value.dim() else value for key, value in state})
    half.bn.eps, half.bn.momentum = layer.bn.eps, layer.bn.momentum
    return half


class Forked(nn.Module):
    """A C3k2 or a C2PSA without its chunk."""

    def __init__(self, block):
        super().__init__()
        self.bypass, self.entry = half_of(block.cv1, 0), half_of(block.cv1, 1)
        self.steps, self.exit = block.m, block.cv2
        self.keeps_every_step = isinstance(block, C2f)
        # The layer's number and its inputs, by which the model wires it.
        self.i, self.f = block.i, block.f

    def forward(self, x):
        maps = [self.entry(x)]
        for step in self.steps:
            maps.append(step(maps[-1]))
        return self.exit(torch.cat([self.bypass(x), *(maps if self.keeps_every_step else maps[-1:])], 1))


class Gate(nn.Module):
    """In place of attention: elementwise products, and Hardsigmoid for Softmax."""

    def __init__(self, attention):
        super().__init__()
        width = attention.proj.conv.in_channels
        self.query, self.key, self.value = (Conv(width, width, act=False) for _ in range(3))
        self.position, self.exit, self.squash = attention.pe, attention.proj, nn.Hardsigmoid()

    def forward(self, x):
        value = self.value(x)
        return self.exit(value * self.squash(self.query(x) * self.key(x)) + self.position(value))


class UpToTheHead(nn.Module):
    """Ends at the last trained layers. app/yolo_detect.py decodes their three maps."""

    def __init__(self, model):
        super().__init__()
        self.layers, self.head = model.model[:-1], model.model[-1]

    def forward(self, x):
        made = []
        for layer in self.layers:
            x = layer(x if layer.f == -1 else [x if number == -1 else made[number] for number in layer.f])
            made.append(x)
        levels = enumerate(made[number] for number in self.head.f)
        return tuple(torch.cat([self.head.cv2[level](x), self.head.cv3[level](x)], 1) for level, x in levels)


def replace(module, kinds, make):
    for name, child in module.named_children():
        replace(child, kinds, make)
        if isinstance(child, kinds):
            setattr(module, name, make(child))


def for_dpu(model):
    """The first two changes need training. A model that has them already stays as it is."""
    replace(model, nn.SiLU, lambda _: nn.ReLU())
    replace(model, Attention, Gate)
    replace(model, (C2f, C2PSA), Forked)
    return model


class Trainer(DetectionTrainer):
    """Ultralytics builds the model anew for training, so it is changed here."""

    def get_model(self, *arguments, **options):
        return for_dpu(super().get_model(*arguments, **options))


def network(weights):
    return UpToTheHead(for_dpu(YOLO(weights).model)).float().eval()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=("train", "export"))
    parser.add_argument("weights", help="a .pt file, or yolo11n.yaml for random weights")
    parser.add_argument("file", help="the data set's .yaml, or the .onnx to write")
    parser.add_argument("--epochs", type=int, default=100)
    given = parser.parse_args()
    if given.action == "train":
        YOLO(given.weights).train(trainer=Trainer, data=given.file, epochs=given.epochs, imgsz=SIZE)
    else:
        image = torch.zeros(1, 3, SIZE, SIZE)
        torch.onnx.export(network(given.weights), image, given.file, opset_version=17, dynamo=False)


if __name__ == "__main__":
    # A checkpoint names each class by its module, and that must not be __main__.
    import for_dpu as this_module

    this_module.main()
