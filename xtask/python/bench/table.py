"""Medians, targets, and the rows that show them."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass

HEADING = "| Group | Measure | mcpguard | Peer | Ratio | Target |\n|---|---|--:|--:|--:|---|"
MB = 1_000_000


def alternate(*sides: Callable[[], float], rounds: int, each: int = 1) -> list[float]:
    """Give each side's median. They take turns, so that a change in load meets them all."""
    samples: list[list[float]] = [[] for _ in sides]
    for _ in range(rounds):
        for side, taken in zip(sides, samples, strict=True):
            taken.extend(side() for _ in range(each))
    return [statistics.median(taken) for taken in samples]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


@dataclass(frozen=True)
class Unit:
    """How to show a quantity: its names, largest first, each with its size."""

    names: dict[str, float]
    more_is_better: bool = False

    def show(self, value: float) -> str:
        fitting = (name for name, size in self.names.items() if value >= size)
        name = next(fitting, list(self.names)[-1])
        return figure(value / self.names[name]) + name


SECONDS = Unit({" s": 1, " ms": 1e-3, " µs": 1e-6})
BYTES = Unit({" MB": MB, " kB": 1000})
BYTES_PER_SECOND = Unit({" MB/s": MB}, more_is_better=True)
FACTOR = Unit({"×": 1})


@dataclass(frozen=True)
class Row:
    """One measure. Its target is a `bound` on our figure, or a `factor` to beat the peer by."""

    measure: str
    unit: Unit
    ours: float
    peer: float | None = None
    bound: float | None = None
    factor: float | None = None

    def markdown(self, group: str) -> str:
        beside = ["", ""]
        if self.peer is not None:
            beside = [self.unit.show(self.peer), FACTOR.show(self._lead_over(self.peer))]
        cells = [group, self.measure, self.unit.show(self.ours), *beside, self._target()]
        return f"| {' | '.join(cells)} |"

    def _lead_over(self, other: float) -> float:
        return self.ours / other if self.unit.more_is_better else other / self.ours

    def _target(self) -> str:
        if self.bound is not None:
            side = "over" if self.unit.more_is_better else "under"
            target, is_met = f"{side} {self.unit.show(self.bound)}", self._lead_over(self.bound) > 1
        elif self.factor is not None and self.peer is not None:
            target, is_met = FACTOR.show(self.factor), self._lead_over(self.peer) >= self.factor
        else:
            return ""
        return f"{target}: {'met' if is_met else '**missed**'}"
