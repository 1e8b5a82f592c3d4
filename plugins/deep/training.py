"""Training by Adam on cross-entropy, with early stopping and fine-tuning from the best weights."""

import copy
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from gefx.errors import DataError
from gefx.plugins.deep.architectures import Network
from gefx.plugins.deep.schedule import Schedule, Split

POINTS_PER_PASS = 32_768  # bounds the memory of prediction: each point costs a few kilobytes
CASES_FOR_BATCH_NORM = 32


class Epoch(NamedTuple):
    """One row of the training history."""

    rate: float
    training_loss: float
    validation_loss: float


def best_device() -> torch.device:
    """A CUDA or Apple GPU when there is one, otherwise the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether this is a CPU with bfloat16 instructions, which nearly halve the time of an epoch."""
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def hold_out(labels: np.ndarray, share: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows to train on and to validate on. A class gives at least one case to each, if it has two."""
    validation = []
    for label in np.unique(labels):
        rows = rng.permutation(np.flatnonzero(labels == label))
        validation += list(rows[: min(max(1, round(share * len(rows))), len(rows) - 1)])
    if not validation:
        raise DataError("Every class has one case, which leaves a network none to validate on. Add cases.")
    return np.setdiff1d(np.arange(len(labels)), validation), np.sort(validation)


@torch.no_grad()
def logits(network: Network, x: torch.Tensor) -> torch.Tensor:
    """The trained network's output, in full precision."""
    network.eval()
    return torch.cat([network(part) for part in x.split(max(1, POINTS_PER_PASS // x.shape[-1]))])


@torch.no_grad()
def measure_batch_norm(network: Network, x: torch.Tensor, bfloat16: bool) -> None:
    """Take the batch-norm statistics afresh, under the present weights.

    The usual running average mixes in the statistics of older weights. With a few batches an epoch
    it lags so far that the validation loss says more about the lag than about the network.
    """
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.reset_running_stats()
    network.train()
    network(x, bfloat16)


def train(
    network: Network,
    x: torch.Tensor,
    labels: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
    split: Split | None = None,
) -> Iterator[Epoch]:
    """Train in place, epoch by epoch. At the end the network holds the weights that validated best."""
    training, validation = split or hold_out(labels, schedule.validation_fraction, rng)
    y = torch.tensor(labels, dtype=torch.long, device=x.device)
    sample = x[rng.permutation(training)[:CASES_FOR_BATCH_NORM]]
    bfloat16 = has_fast_bfloat16(x.device)
    # Batches of even size, and never of one case, on which batch norm may have a single value.
    batches = min(math.ceil(len(training) / schedule.batch_size), len(training) // 2)

    def descend(optimiser: torch.optim.Optimizer) -> float:
        network.train()
        total = torch.zeros((), device=x.device)
        for rows in np.array_split(rng.permutation(training), batches):
            optimiser.zero_grad()
            loss = cross_entropy(network(x[rows], bfloat16), y[rows])
            loss.backward()
            optimiser.step()
            total += loss.detach() * len(rows)
        return total.item() / len(training)

    best_loss, best_weights = math.inf, copy.deepcopy(network.state_dict())
    epochs_left = schedule.max_epochs
    rates = schedule.rates()
    for rate in rates:
        optimiser = torch.optim.Adam(network.parameters(), lr=rate, fused=True)
        stale = 0
        # A stage may spend half of the epochs that are left, so that a low cap still fine-tunes.
        for _ in range(epochs_left if rate == rates[-1] else math.ceil(epochs_left / 2)):
            training_loss = descend(optimiser)
            measure_batch_norm(network, sample, bfloat16)
            loss = cross_entropy(logits(network, x[validation]), y[validation]).item()
            epochs_left -= 1
            stale += 1
            if loss < best_loss:
                best_loss, best_weights, stale = loss, copy.deepcopy(network.state_dict()), 0
            yield Epoch(rate, training_loss, loss)
            if stale == schedule.patience:
                break
        network.load_state_dict(best_weights)
