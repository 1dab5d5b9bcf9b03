"""A fitted network, which needs only NumPy."""

import itertools

import numpy as np

from transect.plugin import Array, Member


class Perceptron(Member):
    """Hidden layers of tanh units, then a linear layer, with a softmax for classes."""

    sizes: Array
    """(layers + 1,): the features, each hidden layer, and the outputs."""
    weights: Array
    """For each layer in turn, its matrix (inputs, units) and then its biases, flat."""

    def respond(self, features: Array) -> Array:
        values, start = features, 0
        for inputs, units in itertools.pairwise(self.sizes.tolist()):
            layer = self.weights[start : start + (inputs + 1) * units].reshape(inputs + 1, units)
            values = (np.tanh(values) if start else values) @ layer[:-1] + layer[-1]
            start += layer.size
        if values.shape[1] == 1:
            return values
        odds = np.exp(values - values.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def sound(self, outputs: int) -> bool:
        if self.sizes.ndim != 1 or self.sizes.dtype.kind != "i" or len(self.sizes) < 2:
            return False
        sizes = self.sizes.tolist()
        return (
            (sizes[0], sizes[-1]) == (self.coding.size, outputs)
            and min(sizes[1:]) > 0
            and self.weights.shape == (sum((a + 1) * b for a, b in itertools.pairwise(sizes)),)
        )
