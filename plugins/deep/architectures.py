"""FCN and ResNet for time series. Both map (cases, channels, time) to one logit per class."""

from itertools import pairwise

import torch
from torch import nn

KERNELS = (8, 5, 3)
FILTERS = {"fcn": (128, 256, 128), "resnet": (64, 128, 128)}


def _normalised_convolution(inputs: int, filters: int, kernel: int) -> list[nn.Module]:
    """A convolution that keeps the length, then batch norm, which would cancel any bias."""
    # A convolution pads both ends alike, and an even kernel needs one more point on the right.
    extra_point = [] if kernel % 2 else [nn.ZeroPad2d((0, 1, 0, 0))]
    convolution = nn.Conv2d(inputs, filters, (1, kernel), padding=(0, (kernel - 1) // 2), bias=False)
    return [*extra_point, convolution, nn.BatchNorm2d(filters, momentum=None)]


def _three_blocks(inputs: int, filters: tuple[int, ...]) -> nn.Sequential:
    layers = []
    for (before, after), kernel in zip(pairwise((inputs, *filters)), KERNELS, strict=True):
        layers += [*_normalised_convolution(before, after, kernel), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


class Residual(nn.Module):
    """Three blocks with a shortcut round them, projected where the number of channels changes."""

    def __init__(self, inputs: int, filters: int) -> None:
        super().__init__()
        self.blocks = _three_blocks(inputs, (filters,) * len(KERNELS))
        projection = [] if inputs == filters else _normalised_convolution(inputs, filters, 1)
        self.shortcut = nn.Sequential(*projection)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.blocks(x) + self.shortcut(x))


class Network(nn.Module):
    """A convolutional body, global average pooling and a linear head."""

    def __init__(self, architecture: str, channels: int, classes: int) -> None:
        super().__init__()
        filters = FILTERS[architecture]
        if architecture == "fcn":
            self.body = _three_blocks(channels, filters)
        else:
            self.body = nn.Sequential(*(Residual(*sizes) for sizes in pairwise((channels, *filters))))
        self.head = nn.Linear(filters[-1], classes)

    def forward(self, x: torch.Tensor, bfloat16: bool = False) -> torch.Tensor:
        # A series goes in as an image of one row: the fast channels-last kernels exist only in 2-D.
        image = x.unsqueeze(2).contiguous(memory_format=torch.channels_last)
        with torch.autocast(x.device.type, torch.bfloat16, enabled=bfloat16):
            maps = self.body(image)
        return self.head(maps.mean((2, 3), dtype=x.dtype))


def initialised(architecture: str, channels: int, classes: int, seed: int) -> Network:
    """A network with Glorot weights, made without touching torch's global random state."""
    generator = torch.Generator().manual_seed(seed)
    with torch.device("meta"):
        network = Network(architecture, channels, classes)
    for layer in network.to_empty(device="cpu").modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.reset_parameters()
        elif isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.xavier_uniform_(layer.weight, generator=generator)
    nn.init.zeros_(network.head.bias)
    return network
