"""Loop nests, and the directives on them."""

from dataclasses import dataclass, field, replace

from .scope import MARGIN, Regime, Scope, World, counter_kind
from .statements import Statements, block

COUNTER_TYPES = ["long", "unsigned", "size_t", "short", "unsigned char"]
BLOCK_SIZES = ["8x4", "5x3", "32x1", "4x4", "64 X 2"]


@dataclass
class Loop:
    counter: str
    header: str
    before: str = ""
    last: str = ""
    """The step of a `while` loop."""
    is_short: bool = False
    body: list["Loop | str"] = field(default_factory=list)
    directives: list[str] = field(default_factory=list)

    def chain(self) -> list[str]:
        """The counters from this loop down through the first loop of each body."""
        inner = next((item for item in self.body if isinstance(item, Loop)), None)
        return [self.counter, *(inner.chain() if inner else [])]

    def __str__(self) -> str:
        lines = [self.before, *map(pragma, self.directives)]
        lines.append(f"{self.header} {block(*map(str, self.body), self.last)}")
        return "\n".join(filter(None, lines))


def pragma(directive: str) -> str:
    return f"#pragma hmppcg{'' if directive.startswith('(') else ' '}{directive}"


class Loops(Statements):
    def __init__(self, world: World, counter_type: str) -> None:
        super().__init__(world)
        self.counter_type = counter_type
        """Of `i`, `j` and `k`, where a loop does not declare its own."""

    def empty_loop(self, scope: Scope) -> tuple[Loop, Scope]:
        dice = self.dice
        name = "ijk"[len(scope.counters)]
        low = str(MARGIN + dice.pick(0, 0, 1))
        high = dice.pick("n", "n", "m", "m", "n - 1", "20", "7")
        is_affine = scope.regime == Regime.AFFINE
        if not is_affine and dice.chance(0.15):
            high = dice.pick("size.rows", "*length", self.bound_from_data(scope))
        if scope.counters and dice.chance(0.15):
            outer = dice.choice(scope.counters).text
            low, high = dice.pick((outer, high), (low, outer))
        step = dice.weighted({"1": 8, "2": 1, "3": 1, "q + 1": 0.4 * (not is_affine)})
        own_type = dice.pick("", self.counter_type)
        if dice.chance(0.15):
            own_type = dice.choice(COUNTER_TYPES)
        start = f"{own_type} {name}".strip()
        up, down = (
            f"{name}{sign * 2}" if step == "1" else f"{name} {sign}= {step}" for sign in "+-"
        )
        headers = {
            f"for ({start} = {low}; {name} < {high}; {up})": 14,
            f"for ({start} = {low}; {name} <= {high}; {up})": 1.5,
            f"for ({start} = {high}; {name} >= {low}; {down})": 2.5,
            f"for ({start} = {high}; {name}-- > {low};)": 0.5,
            f"for ({start} = {low}; {name} + 2 <= {high}; {up})": 0.5,
            f"for ({start} = {low}; {name} < {high} && {name} < m; {up})": 0.5,
            f"for ({start} = {MARGIN}; {name} != 20; ++{name})": 0.5,
            f"EACH({name}, {low}, {high})": 0.7 * (not own_type),
        }
        loop = Loop(name, dice.weighted(headers), is_short=high == "7" and low.isdigit())
        if not own_type and dice.chance(0.08):
            loop = Loop(name, f"while ({name} < {high})", f"{name} = {low};", f"{up};")
        kind = counter_kind(own_type or self.counter_type)
        return loop, scope.inside(name, kind, may_continue=not loop.last)

    def bound_from_data(self, scope: Scope) -> str:
        datum = self.element(self.dice.choice(self.world.inputs), scope).read()
        return f"(int)((unsigned){datum.whole()} % 30 + 1)"

    def statements(self, scope: Scope) -> list[Loop | str]:
        return [self.statement(scope) for _ in range(self.dice.pick(1, 1, 2, 2, 3))]

    def fill(self, loop: Loop, scope: Scope) -> Loop:
        depth = len(scope.counters)
        deepest = 2 if scope.regime == Regime.INDEPENDENT else 3
        if depth == deepest or self.dice.chance(0.3 * depth):
            loop.body = self.statements(scope)
        elif scope.regime != Regime.INDEPENDENT and self.dice.chance(0.25):
            loop.body = self.inner_sum(scope)
        else:
            loop.body = [self.nest(scope)]
            while self.dice.chance(0.25):
                extra = self.nest(scope) if self.dice.chance(0.4) else self.statement(scope)
                loop.body.insert(self.dice.randint(0, len(loop.body)), extra)
        if self.dice.chance(0.7 if depth == 1 else 0.2):
            self.direct(loop, scope)
        return loop

    def nest(self, scope: Scope) -> Loop:
        return self.fill(*self.empty_loop(scope))

    def inner_sum(self, scope: Scope) -> list[Loop | str]:
        total = self.dice.choice(self.world.scalars)
        inner, within = self.empty_loop(scope)
        inner.body = [self.addition(total, self.value(within), within)]
        return [f"{total} = 1;", inner, self.use(total.read(), scope)]

    def fused_pair(self, scope: Scope) -> str:
        first, within = self.empty_loop(scope)
        second = (
            self.nest(scope)
            if self.dice.chance(0.25)
            else self.fill(replace(first, directives=[]), within)
        )
        self.fill(first, within).directives.insert(0, "fuse")
        return f"{first}\n{second}"

    def direct(self, loop: Loop, scope: Scope) -> None:
        for _ in range(self.dice.pick(1, 1, 1, 2, 2, 3) if len(scope.counters) == 1 else 1):
            forms = self.harmless_directives(loop)
            if scope.regime != Regime.FREE:
                forms |= self.asserting_directives(loop, scope)
            elif self.dice.chance(0.6):
                return
            directive = self.dice.weighted(forms)
            if directive == "distribute" and len(loop.body) > 1 and self.dice.chance(0.5):
                loop.body.insert(self.dice.randint(1, len(loop.body) - 1), pragma("cut"))
            loop.directives.append(self.dice.weighted({"": 19, "(CUDA) ": 1}) + directive)

    def harmless_directives(self, loop: Loop) -> dict[str, float]:
        """Those that keep the order of iterations."""
        dice = self.dice
        inputs = [array.stem for array in self.world.inputs if array.is_parameter]
        forms = {
            "noParallel": 1,
            f"grid blocksize {dice.choice(BLOCK_SIZES)}": 1,
            f"unroll {dice.randint(2, 4)}{dice.pick('', ', guarded')}": 1,
            f"tile {loop.counter}:{dice.randint(2, 9)}": 0.5,
            "fullunroll": 4 if loop.is_short else 0.1,
            f"registers({dice.pick(32, 64)})": 0.2,
        }
        if inputs:
            forms[f"cache({', '.join(dice.some(inputs))})"] = 1
            forms[f"constantmemory {dice.choice(inputs)}"] = 0.4
        return forms

    def asserting_directives(self, loop: Loop, scope: Scope) -> dict[str, float]:
        """Those that may change the result."""
        dice, world = self.dice, self.world
        some = dice.some(loop.chain())
        factors = ", ".join(f"{name}:{dice.randint(2, 3)}" for name in some[:2])
        options = "".join(word for word in (", jam", ", split", ", guarded") if dice.chance(0.4))
        reduce = f", reduce({world.operator}:{world.total})"
        is_reducing = str(world.total) in str(loop)
        clauses = reduce if is_reducing and dice.chance(0.8) else ""
        forms = {
            f"parallel{clauses}": 2 + 3 * is_reducing,
            f"gridify({', '.join(some)}){clauses}, blocksize {dice.choice(BLOCK_SIZES)}": 2,
            f"unroll {factors}{options}": 1.5,
            f"unroll {dice.randint(2, 4)}{options}": 1,
            f"tile {factors}": 1.5,
            "distribute": 3 if len(loop.body) > 1 else 0.3,
        }
        if len(some) > 1:
            forms[f"permute {', '.join(some)}"] = 5
            forms[f"collapse({len(some)})"] = 2
            forms[f"gridify({'*'.join(some)}){clauses}"] = 1.5
        if scope.regime == Regime.AFFINE:
            forms[f"parallel, reduce(+:{dice.choice(world.scalars)})"] = 1
            written = [array.stem for array in world.outputs if array.is_parameter]
            forms |= {f"cache({name})": 0.3 for name in written[:1]}
        elif not is_reducing:
            forms["parallel, unchecked"] = 1
        return forms
