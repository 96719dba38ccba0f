"""Random choices."""

import random
from typing import TypeVar

T = TypeVar("T")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *choices: T) -> T:
        return self.choice(choices)

    def weighted(self, weights: dict[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def some(self, choices: list[T]) -> list[T]:
        """At least one, in any order."""
        return self.sample(choices, self.randint(1, len(choices)))
