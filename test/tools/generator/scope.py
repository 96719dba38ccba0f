"""What a statement may use, given the loops around it."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from .data import Array
from .dice import Dice
from .values import SMALL, STORED_BOUND, Kind, Place, Scalar, Value

SIDE = 48
# Counters stay this far from both ends of an array.
MARGIN = 4
MOST_TRIPS = SIDE - 2 * MARGIN


class Regime(Enum):
    """Why a nest's directives assert nothing that hmppc would wrongly trust."""

    AFFINE = auto()
    """Its subscripts and conditions are affine, so any directive can be proved or refuted."""
    INDEPENDENT = auto()
    """Each iteration keeps to its own elements, so what a directive asserts is true."""
    FREE = auto()
    """Anything goes, and no directive changes the order of iterations."""


@dataclass
class World:
    """The data and the habits of one codelet."""

    dice: Dice
    inputs: list[Array]
    outputs: list[Array]
    scalars: list[Place]
    total: Place
    """Only ever updated by `operator`."""
    operator: str
    histogram: Array
    """Only ever added to."""
    wildness: float
    """How often a statement strays from the forms that leave its loops parallel."""
    may_return: bool
    helpers: list[str] = field(default_factory=list)
    room: int = STORED_BOUND - SMALL
    """By how much stored values may still grow."""
    names: int = 0

    def strays(self, share: float = 1) -> bool:
        return self.dice.chance(self.wildness * share)

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def addend_limit(self, repeats: int) -> int:
        """Reserves room for an addition that runs so many times. May be 0."""
        limit = min(SMALL, self.room // 6 // repeats)
        self.room -= limit * repeats
        return limit


@dataclass(frozen=True)
class Scope:
    regime: Regime
    counters: tuple[Value, ...] = ()
    repeats: int = 1
    """At most so many times does a statement here run."""
    may_continue: bool = False
    reads_outputs: bool = True
    is_transposed: bool = False
    """Whether the outer counter of an independent nest is the column."""

    def inside(self, counter: str, kind: Kind, may_continue: bool) -> "Scope":
        return replace(
            self,
            counters=(*self.counters, Value(counter, kind, SIDE)),
            repeats=self.repeats * MOST_TRIPS,
            may_continue=may_continue,
        )

    def repeated(self, times: int) -> "Scope":
        return replace(self, repeats=self.repeats * times, may_continue=False)

    def under_data_condition(self) -> "Scope":
        """A read that only the data decide on would make a dependence that cannot be proved."""
        return replace(self, reads_outputs=False) if self.regime == Regime.AFFINE else self


def counter_kind(type_name: str) -> Kind:
    kinds = {"long": Kind.LONG, "unsigned": Kind.UNSIGNED, "size_t": Kind.UNSIGNED_LONG}
    return kinds.get(type_name, Kind.INT)


def local(world: World, scalar: Scalar) -> tuple[str, Place]:
    """A new variable's declaration, and the variable."""
    name = world.fresh("t")
    return f"{scalar.name} {name};", Place(name, scalar)
