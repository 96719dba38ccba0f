"""Subscripts, places, values and conditions."""

from dataclasses import replace

from .data import Array
from .scope import SIDE, Regime, Scope, World
from .values import (
    SCALARS,
    SMALL,
    Kind,
    Place,
    Value,
    combine,
    constant,
    divide,
    select,
)

CONSTANTS = [
    Value("3", Kind.INT, 3),
    Value("-2", Kind.INT, 2),
    Value("'Z'", Kind.INT, 90),
    Value("DARK", Kind.INT, 7),
    Value("2.0f", Kind.FLOAT, 2),
    Value("5.0", Kind.DOUBLE, 5),
    Value("7u", Kind.UNSIGNED, 7),
    Value("2654435761u", Kind.UNSIGNED, 2654435761),
    Value("11L", Kind.LONG, 11),
    Value("sizeof(short)", Kind.UNSIGNED_LONG, 2),
    Value("q", Kind.INT, 2),
    Value("n", Kind.INT, SIDE),
]


class Expressions:
    def __init__(self, world: World) -> None:
        self.world = world
        self.dice = world.dice

    def subscript(self, scope: Scope) -> str:
        if not scope.counters or self.dice.chance(0.08):
            return str(self.dice.randrange(SIDE))
        counter, other = self.dice.choice(scope.counters), self.dice.choice(scope.counters)
        sign = self.dice.pick("+", "-")
        forms = {
            f"{counter}": 10,
            f"{counter} {sign} {self.dice.randint(1, 2)}": 8,
            f"{counter} {sign} q": 1,
            f"SIDE - 1 - {counter}": 1,
            f"{counter} / 2": 0.5,
            f"{counter} % 5": 0.5,
            f"({counter} + {other}) / 2": 0.3,
        }
        if scope.regime == Regime.AFFINE or self.dice.chance(0.9):
            return self.dice.weighted(forms)
        datum = self.element(
            self.dice.choice(self.world.inputs), replace(scope, regime=Regime.AFFINE)
        )
        return self.dice.pick(
            f"(unsigned){datum.read().whole()} % SIDE",
            f"(unsigned){datum.read().whole()} % SIDE",
            f"{counter} * {other} % SIDE",
            f"{counter} ^ 1",
            f"({counter} + m) % w",
        )

    def any_cell(self, array: Array, scope: Scope) -> str:
        return array.at(self.subscript(scope), self.subscript(scope))

    def element(self, array: Array, scope: Scope) -> Place:
        return array.element.part(self.dice, self.any_cell(array, scope))

    def target(self, scope: Scope) -> tuple[Array, str]:
        """An output, and the element of it that a statement writes."""
        counters = [counter.text for counter in scope.counters]
        is_independent = scope.regime == Regime.INDEPENDENT
        if not counters or (not is_independent and self.world.strays()):
            array = self.dice.choice(self.world.outputs)
            return array, self.any_cell(array, scope)
        rank = min(len(counters), 2)
        array = self.dice.choice([each for each in self.world.outputs if each.rank == rank])
        if not is_independent:
            counters = self.dice.sample(counters, rank) if self.dice.chance(0.4) else counters[:2]
        elif scope.is_transposed:
            counters.reverse()
        return array, array.at(counters[0], counters[-1])

    def place(self, scope: Scope) -> Place:
        array, cell = self.target(scope)
        return array.element.part(self.dice, cell)

    def term(self, scope: Scope) -> Value:
        if scope.reads_outputs and scope.regime == Regime.INDEPENDENT:
            if self.dice.chance(0.15):
                return self.place(scope).read()
        elif scope.reads_outputs:
            if self.world.strays():
                return self.element(self.dice.choice(self.world.outputs), scope).read()
            if self.world.strays(0.5):
                return self.dice.choice(self.world.scalars).read()
        if scope.counters and self.dice.chance(0.15):
            return self.dice.choice(scope.counters)
        if self.dice.chance(0.15):
            return self.dice.choice(CONSTANTS)
        if self.dice.chance(0.05):
            return Value(f"primes[{self.subscript(scope)}]", Kind.INT, 300)
        return self.element(self.dice.choice(self.world.inputs), scope).read()

    def value(self, scope: Scope, depth: int = 2) -> Value:
        if depth == 0 or self.dice.chance(0.35):
            return self.term(scope)
        forms = {
            self.arithmetic: 12,
            self.unary: 2,
            self.conversion: 2,
            self.choice: 2,
            self.maths: 1,
            self.call: 1,
        }
        return self.dice.weighted(forms)(scope, depth - 1)

    def arithmetic(self, scope: Scope, depth: int) -> Value:
        left, right = self.value(scope, depth), self.value(scope, depth)
        if self.dice.chance(0.08):
            return divide(left, self.dice.pick("/", "%"), right)
        return combine(left, self.dice.choice("++++--**^&|"), right)

    def unary(self, scope: Scope, depth: int) -> Value:
        operand = self.value(scope, depth)
        whole = operand.whole()
        return self.dice.pick(
            combine(constant(0), "-", operand),
            Value(f"!{operand}", Kind.INT, 1),
            Value(f"({whole} >> {self.dice.randint(1, 9)})", whole.kind, whole.bound),
            Value(f"~((unsigned){whole} << 3)", Kind.UNSIGNED, Kind.UNSIGNED.limit),
            Value(f"({operand} < {self.value(scope, depth)})", Kind.INT, 1),
        )

    def conversion(self, scope: Scope, depth: int) -> Value:
        return self.dice.choice(SCALARS).cast(self.value(scope, depth))

    def choice(self, scope: Scope, depth: int) -> Value:
        guarded = scope.under_data_condition()
        test = self.data_condition(scope)
        return select(test, self.value(guarded, depth), self.value(guarded, depth))

    def maths(self, scope: Scope, depth: int) -> Value:
        """Only functions whose results IEEE 754 fixes."""
        operand = self.value(scope, depth).within(SMALL)
        forms = {
            f"abs((int){operand})": Kind.INT,
            f"fabs({operand})": Kind.DOUBLE,
            f"fmaxf({operand}, 1)": Kind.FLOAT,
            f"floor({operand} / 4.0)": Kind.DOUBLE,
            f"(int)sqrt(fabs({operand}))": Kind.INT,
        }
        return Value(*self.dice.choice(list(forms.items())), SMALL)

    def call(self, scope: Scope, depth: int) -> Value:
        """Of a new helper, which takes a number or a whole element and may return early."""
        name = self.world.fresh("mix") + "@"
        result = self.dice.choice(SCALARS)
        if self.dice.chance(0.4):
            array = self.dice.choice(self.world.inputs)
            formal, actual = array.element.name, self.any_cell(array, scope)
            first, second = (array.element.part(self.dice, "v").read() for _ in range(2))
        else:
            scalar = self.dice.choice(SCALARS)
            formal, actual = scalar.name, str(scalar.fit(self.value(scope, depth)))
            first = second = Place("v", scalar).read()
        early = result.fit(combine(second, "*", constant(3)))
        late = result.fit(combine(first, self.dice.choice("+-^"), self.dice.choice(CONSTANTS[:-2])))
        self.world.helpers.append(
            f"static {result.name} {name}({formal} v)\n{{\n"
            f"if ({first.whole()} & 2) return {early};\nreturn {late};\n}}"
        )
        return Place(f"{name}({actual})", result).read()

    def data_condition(self, scope: Scope) -> str:
        value = self.value(scope, 1)
        return self.dice.pick(f"({value.whole()} & 2)", f"({value} > {self.term(scope)})")

    def condition(self, scope: Scope) -> str:
        if scope.regime != Regime.AFFINE and self.dice.chance(0.5):
            return self.data_condition(scope)
        if not scope.counters:
            return self.dice.pick("(m > 12)", "(q)", "(n < m)")
        left = self.dice.choice(scope.counters)
        right = self.dice.pick(*scope.counters, "m", "9")
        return self.dice.pick(
            f"({left} < {right})",
            f"({left} != {right})",
            f"({left} == {right})",
            f"({left} % 2 == 0)",
            f"({left} / 4 % 3 == 1)",
            f"({left} > 6 && q)",
            f"({left} + {right} < n || {left} % 3)",
        )
