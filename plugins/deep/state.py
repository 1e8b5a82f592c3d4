"""Fit a network to plain arrays, and apply it. The weights travel as safetensors bytes."""

import threading

import numpy as np
import rich
import safetensors.torch
import torch
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from gefx.errors import DataError, ModelError
from gefx.plugins.deep.architectures import initialised
from gefx.plugins.deep.schedule import Schedule, Split
from gefx.plugins.deep.training import best_device, logits, train

FARTHEST = 1e12  # standard deviations; a wilder value would overflow float32 inside the network


def fit(
    architecture: str,
    sequences: np.ndarray,
    labels: np.ndarray,
    rng: np.random.Generator,
    schedule: Schedule,
    progress: bool | None = None,
    split: Split | None = None,
) -> dict[str, np.ndarray]:
    """Train on (cases, channels, time) with labels 0..K-1. By default, progress shows on a terminal."""
    classes = int(labels.max()) + 1
    if classes < 2:
        raise DataError(f"The {architecture} classifier needs two classes or more; the labels hold 1 class.")
    varies = np.ptp(sequences, axis=(0, 2)) > 0
    state = {
        "mean": sequences.mean((0, 2)),
        "scale": np.where(varies, sequences.std((0, 2)), 1.0),
        "classes": np.array([classes]),
    }
    x = _standardised(state, sequences)
    network = initialised(architecture, x.shape[1], classes, int(rng.integers(2**63)))
    network.to(x.device, memory_format=torch.channels_last)

    # Bars stack, and do not overwrite each other, only if they share a console.
    console = rich.get_console() if rich.get_console().stderr else Console(stderr=True)
    columns = TextColumn(architecture), BarColumn(20), TextColumn("{task.description}"), TimeElapsedColumn()
    if progress is None:
        progress = console.is_terminal and threading.current_thread() is threading.main_thread()
    history = []
    with Progress(*columns, console=console, disable=not progress, redirect_stdout=False) as bar:
        task = bar.add_task("", total=schedule.max_epochs)
        for epoch in train(network, x, labels, schedule, rng, split):
            history.append(epoch)
            text = f"epoch {len(history)}, rate {epoch.rate:.2g}, validation loss {epoch.validation_loss:.3f}"
            bar.update(task, advance=1, description=text)
        bar.update(task, total=len(history))

    weights = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    packed = np.frombuffer(safetensors.torch.save(weights), np.uint8)
    return state | {"weights": packed, "history": np.array(history)}


def probabilities(architecture: str, state: dict[str, np.ndarray], sequences: np.ndarray) -> np.ndarray:
    """(cases, channels, time) -> (cases, classes)."""
    x = _standardised(state, sequences)
    network = initialised(architecture, x.shape[1], int(state["classes"][0]), seed=0)
    try:
        network.load_state_dict(safetensors.torch.load(state["weights"].tobytes()))
    except (safetensors.SafetensorError, RuntimeError) as error:
        raise ModelError(f"The saved weights of the {architecture} are damaged. Fit it again.") from error
    network.to(x.device, memory_format=torch.channels_last)
    return logits(network, x).cpu().double().softmax(1).numpy()


def _standardised(state: dict[str, np.ndarray], sequences: np.ndarray) -> torch.Tensor:
    if sequences.shape[1] != len(state["mean"]):
        raise DataError(f"This network needs {len(state['mean'])} channel(s); got {sequences.shape[1]}.")
    # In float64 first, so that a small signal on a large offset survives the cast.
    scaled = (sequences - state["mean"][:, None]) / state["scale"][:, None]
    return torch.tensor(scaled.clip(-FARTHEST, FARTHEST), dtype=torch.float32, device=best_device())
