"""Fits a multilayer perceptron with Adam, in NumPy."""

from itertools import pairwise

import numpy as np

from arfx.geometry import Floats
from arfx.signals.network import squash

HIDDEN = (192, 128, 128)
BATCH = 256
PEAK_RATE = 3e-3
WEIGHT_DECAY = 0.02
COMPONENTS = 160

Layers = list[tuple[Floats, Floats]]


def fit(
    inputs: Floats, targets: Floats, emphasis: Floats, epochs: int, rng: np.random.Generator
) -> Layers:
    """Minimise cross-entropy, weighting each output by its `emphasis`."""
    # Head turns move landmarks fifty times further than lids do. Whitening evens that out.
    mean = inputs.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(inputs, rowvar=False))
    whiten = (axes / np.sqrt(variances.clip(0) + 0.15**2))[:, -COMPONENTS:].astype(np.float32)
    inputs = (inputs - mean) @ whiten

    sizes = (COMPONENTS, *HIDDEN, targets.shape[1])
    count = sum((wide + 1) * narrow for wide, narrow in pairwise(sizes))
    parameters, gradient, momentum, energy = np.zeros((4, count), np.float32)
    layers, slopes = _as_layers(parameters, sizes), _as_layers(gradient, sizes)
    for weights, _ in layers[:-1]:
        weights[:] = rng.normal(0, np.sqrt(2 / len(weights)), weights.shape)
    layers[-1][1][:] = np.arctanh(2 * targets.mean(axis=0).clip(1e-4) - 1)

    steps = epochs * len(inputs) // BATCH
    for step in range(1, steps + 1):
        batch = rng.integers(len(inputs), size=BATCH)
        _backpropagate(layers, slopes, inputs[batch], targets[batch], emphasis)
        rate = PEAK_RATE * min(step / 200, 1 - step / steps)
        momentum += 0.1 * (gradient - momentum)
        # The floor keeps idle weights clear of denormal numbers, which are very slow.
        energy += 0.01 * (gradient * gradient + 1e-12 - energy)
        parameters *= 1 - rate * WEIGHT_DECAY
        parameters -= rate * momentum / np.sqrt(energy)

    weights, biases = layers[0]
    return [(whiten @ weights, biases - mean @ whiten @ weights), *layers[1:]]


def _as_layers(flat: Floats, sizes: tuple[int, ...]) -> Layers:
    """Views into one vector, so that the optimiser steps every layer at once."""
    layers = []
    for wide, narrow in pairwise(sizes):
        block, flat = np.split(flat, [(wide + 1) * narrow])
        layers.append((block[:-narrow].reshape(wide, narrow), block[-narrow:]))
    return layers


def _backpropagate(
    layers: Layers, slopes: Layers, inputs: Floats, targets: Floats, emphasis: Floats
) -> None:
    seen = [inputs]
    for weights, biases in layers[:-1]:
        seen.append(np.maximum(seen[-1] @ weights + biases, 0))
    weights, biases = layers[-1]
    error = (squash(seen[-1] @ weights + biases) - targets) * emphasis
    for depth in reversed(range(len(layers))):
        np.matmul(seen[depth].T, error, out=slopes[depth][0])
        error.sum(axis=0, out=slopes[depth][1])
        if depth:
            error = (error @ layers[depth][0].T) * (seen[depth] > 0)
