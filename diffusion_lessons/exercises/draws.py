"""Random inputs for an exercise's checker."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from ..theory.schedules import Schedule

Cases = Iterator[tuple[Any, ...]]
"""The arguments of each call that a checker makes."""


class Draw:
    """A seeded source of small inputs. Tensors of real numbers are float64."""

    def __init__(self, seed: int) -> None:
        self.generator = torch.Generator().manual_seed(seed)

    def normal(self, *shape: int) -> Tensor:
        """Standard Gaussian noise."""
        return torch.randn(shape, generator=self.generator, dtype=torch.float64)

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        """Numbers spread evenly from `low` to `high`."""
        return low + (high - low) * torch.rand(shape, generator=self.generator, dtype=torch.float64)

    def integers(self, low: int, high: int, *shape: int) -> Tensor:
        """Whole numbers from `low` to `high`, both included."""
        return torch.randint(low, high + 1, shape, generator=self.generator)

    def number(self, low: float, high: float) -> float:
        """One Python float from `low` to `high`."""
        return float(self.uniform(low, high))

    def integer(self, low: int, high: int) -> int:
        """One Python int from `low` to `high`, both included."""
        return int(self.integers(low, high))

    def schedule(self, T: int = 8) -> Schedule:
        """A short chain of large, uneven steps, on which an index off by one is plain to see."""
        return Schedule(self.uniform(0.05, 0.4, T))
