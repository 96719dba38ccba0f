"""C's arithmetic, with a bound on each value, so that nothing overflows and nothing rounds."""

from dataclasses import dataclass
from enum import IntEnum

# No `int`, `long` or floating variable ever holds more, so all are whole numbers that fit a float.
STORED_BOUND = 2**24
# The most that is assigned to such a variable.
SMALL = 1000


class Kind(IntEnum):
    """The promoted types. The usual arithmetic conversions give the greater of two."""

    INT = 0
    UNSIGNED = 1
    LONG = 2
    UNSIGNED_LONG = 3
    FLOAT = 4
    DOUBLE = 5

    @property
    def limit(self) -> int:
        return [2**31 - 1, 2**32 - 1, 2**63 - 1, 2**64 - 1, 2**24, 2**53][self]

    @property
    def is_unsigned(self) -> bool:
        return self in (Kind.UNSIGNED, Kind.UNSIGNED_LONG)

    @property
    def is_floating(self) -> bool:
        return self >= Kind.FLOAT


@dataclass(frozen=True)
class Value:
    """An expression that can stand as any operand, and the greatest magnitude that it may have."""

    text: str
    kind: Kind
    bound: int

    def __str__(self) -> str:
        return self.text

    def whole(self) -> "Value":
        return Value(f"(long){self}", Kind.LONG, self.bound) if self.kind.is_floating else self

    def within(self, limit: int) -> "Value":
        if self.bound <= limit:
            return self
        return Value(f"(int)({self.whole()} % {limit + 1})", Kind.INT, limit)

    def wrapping(self) -> "Value":
        """An integer by which any narrow or unsigned one can be multiplied."""
        if self.kind.is_unsigned or self.bound < 2**10:
            return self.whole()
        return Value(f"(unsigned){self.whole()}", Kind.UNSIGNED, Kind.UNSIGNED.limit)


def constant(number: int) -> Value:
    return Value(str(number), Kind.INT, number)


def bounded(text: str, kind: Kind, bound: int) -> Value | None:
    if kind.is_unsigned:
        return Value(text, kind, kind.limit)
    return Value(text, kind, bound) if bound <= kind.limit else None


def combine(left: Value, operator: str, right: Value) -> Value:
    if operator in ("+", "-"):
        bound = left.bound + right.bound
    elif operator == "*":
        bound = left.bound * right.bound
    else:
        left, right = left.whole(), right.whole()
        bound = 2 * max(left.bound, right.bound)
    result = bounded(f"({left} {operator} {right})", max(left.kind, right.kind), bound)
    return result or combine(left.within(SMALL), operator, right.within(SMALL))


def divide(left: Value, operator: str, right: Value) -> Value:
    left, right = left.whole(), right.whole()
    kind = max(left.kind, right.kind)
    bound = kind.limit if kind.is_unsigned else left.bound
    return Value(f"({left} {operator} ({right} | 1))", kind, bound)


def select(test: str, left: Value, right: Value) -> Value:
    kind, bound = max(left.kind, right.kind), max(left.bound, right.bound)
    result = bounded(f"({test} ? {left} : {right})", kind, bound)
    return result or select(test, left.within(SMALL), right.within(SMALL))


@dataclass(frozen=True)
class Scalar:
    """The type of something that holds one number."""

    name: str
    kind: Kind
    bound: int = STORED_BOUND

    @property
    def wraps(self) -> bool:
        """Whether any integer may be stored in it."""
        return self.bound != STORED_BOUND

    def fit(self, value: Value) -> Value:
        return value.whole() if self.wraps else value.within(SMALL)

    def cast(self, value: Value) -> Value:
        return Value(
            f"({self.name}){self.fit(value)}", self.kind, self.bound if self.wraps else SMALL
        )


BOOL = Scalar("_Bool", Kind.INT, 1)
INT = Scalar("int", Kind.INT)
UNSIGNED = Scalar("unsigned", Kind.UNSIGNED, Kind.UNSIGNED.limit)
UNSIGNED_LONG = Scalar("unsigned long", Kind.UNSIGNED_LONG, Kind.UNSIGNED_LONG.limit)
UNSIGNED_CHAR = Scalar("unsigned char", Kind.INT, 255)
SHORT = Scalar("short", Kind.INT, 2**15)
FLOAT = Scalar("float", Kind.FLOAT)
DOUBLE = Scalar("double", Kind.DOUBLE)
ENUM = Scalar("enum shade", Kind.UNSIGNED, Kind.UNSIGNED.limit)
SCALARS = [
    BOOL,
    Scalar("char", Kind.INT, 255),
    Scalar("signed char", Kind.INT, 128),
    UNSIGNED_CHAR,
    SHORT,
    Scalar("unsigned short", Kind.INT, 2**16 - 1),
    INT,
    UNSIGNED,
    Scalar("long", Kind.LONG),
    UNSIGNED_LONG,
    FLOAT,
    DOUBLE,
    ENUM,
]


@dataclass(frozen=True)
class Place:
    text: str
    type: Scalar
    is_addressable: bool = True

    def __str__(self) -> str:
        return self.text

    def read(self) -> Value:
        return Value(self.text, self.type.kind, self.type.bound)

    def assign(self, value: Value) -> str:
        return f"{self} = {self.type.fit(value)};"
