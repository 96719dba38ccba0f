"""Whole nests that chance alone would seldom build."""

from dataclasses import replace

from .data import Array, Layout
from .loops import BLOCK_SIZES, Loop, Loops, pragma
from .scope import MARGIN, MOST_TRIPS, Regime, Scope, counter_kind, local
from .statements import block
from .values import SCALARS, Place, combine


class Idioms(Loops):
    def plain_loop(self, scope: Scope, bound: str) -> tuple[Loop, Scope]:
        name = "ijk"[len(scope.counters)]
        loop = Loop(name, f"for ({name} = {MARGIN}; {name} < {bound}; {name}++)")
        return loop, scope.inside(name, counter_kind(self.counter_type), may_continue=False)

    def plain_nest(self, scope: Scope, depth: int) -> tuple[Loop, Loop, Scope]:
        """The outermost and the innermost of loops that independent statements may go in."""
        outer, scope = self.plain_loop(replace(scope, regime=Regime.INDEPENDENT), "n")
        inner = outer
        if depth == 2:
            inner, scope = self.plain_loop(scope, "m")
            outer.body = [inner]
        return outer, inner, scope

    def gridify(self, loop: Loop) -> str:
        return f"gridify({', '.join(loop.chain())}), blocksize {self.dice.choice(BLOCK_SIZES)}"

    def staged_input(self) -> Array | None:
        inputs = [array for array in self.world.inputs if array.is_parameter and array.has_rows]
        return self.dice.choice(inputs) if inputs else None

    def mapped_stencil(self, scope: Scope) -> str:
        """The scratch array may be too small, and reads may lie outside the updated ranges."""
        dice, array = self.dice, self.staged_input()
        if not array:
            return self.histogram(scope)
        outer, inner, scope = self.plain_nest(scope, array.rank)
        counters = outer.chain()
        halos = [dice.randint(0, 2) for _ in counters]
        extents = [
            f"BS({name})+{dice.weighted({2 * halo: 9, halo: 1})}"
            for name, halo in zip(counters, halos, strict=True)
        ]

        def neighbour() -> Place:
            reaches = [halo + dice.chance(0.1) for halo in halos]
            near = [f"{c} + {dice.randint(-r, r)}" for c, r in zip(counters, reaches, strict=True)]
            return array.element.part(dice, array.at(near[0], near[-1]))

        outer.directives = [self.gridify(outer)]
        if dice.chance(0.4):
            outer.directives.append(
                f"unroll {dice.choice(counters)}:2{dice.pick(', jam', ', split')}"
            )
        outer.directives.append("block scratch S" + "".join(f"[{extent}]" for extent in extents))
        written = "".join(f"[${number + 1}]" for number in range(array.rank))
        mapped = "".join(f"[${number + 1}%({extent})]" for number, extent in enumerate(extents))
        ranges = "".join(f"[{c}-{h}:{c}+{h}]" for c, h in zip(counters, halos, strict=True))
        inner.body = [
            pragma(f"block mapping {array.name}{written} S{mapped}"),
            pragma(f"block update S{'[:]' * array.rank} <- {array.name}{ranges}"),
            self.use(combine(neighbour().read(), "-", neighbour().read()), scope),
            self.store(scope),
            pragma(f"end block mapping {array.name}"),
        ]
        return str(outer)

    def cached_product(self, scope: Scope) -> str:
        dice, array = self.dice, self.staged_input()
        if not array:
            return self.histogram(scope)
        outer, inner, scope = self.plain_nest(scope, 2)
        depth, within = self.plain_loop(scope, dice.pick("n", "m", "20", "i"))
        left, right = (
            array.element.part(dice, array.at(*subscripts)).read()
            for subscripts in (dice.sample("ik", 2), dice.sample("jk", 2))
        )
        depth.body = [self.update(self.place(scope), combine(left, "*", right), within)]
        depth.directives = [f"tile k:{dice.pick(3, 4, 8)}", f"cache({array.name})"]
        if dice.chance(0.7):
            depth.directives.append(f"pipeline({dice.randint(1, 4)})")
        inner.body = [depth]
        outer.directives = [f"gridify(i, j), blocksize {dice.choice(BLOCK_SIZES)}"]
        outer.directives += ["unroll i:2, j:2, jam"] * dice.chance(0.3)
        return str(outer)

    def histogram(self, scope: Scope) -> str:
        outer, inner, scope = self.plain_nest(scope, self.dice.randint(1, 2))
        counting = f"{pragma('atomic')}\n{self.count(scope)}"
        if self.dice.chance(0.3):
            counting = f"if {self.condition(scope)} {block(counting)}"
        inner.body = [counting, *[self.store(scope)] * self.dice.chance(0.5)]
        outer.directives = self.dice.pick([], ["parallel"], [self.gridify(outer)])
        return str(outer)

    def shared_buffer(self, scope: Scope) -> str:
        """Each thread keeps to its own cell, so the directives change nothing."""
        loop, _, scope = self.plain_nest(scope, 1)
        threads, scalar = self.dice.pick(4, 16, 32), self.dice.choice(SCALARS)
        cell = Place("buffer[rank]", scalar)
        loop.directives = [f"gridify(i), blocksize {threads}x1"]
        loop.body = [
            "int rank = 0;",
            f"{scalar.name} buffer[{threads}];",
            pragma("grid shared buffer"),
            pragma("set rank = RankInBlock(i)"),
            cell.assign(self.value(scope)),
            pragma("grid barrier"),
            self.use(cell.read(), scope),
        ]
        return str(loop)

    def stream(self, scope: Scope) -> str:
        """A pointer or an index that steps once an iteration, or only when the data say."""
        array = self.dice.choice(self.world.outputs)
        outer, scope = self.empty_loop(replace(scope, regime=Regime.FREE))
        inner = outer
        if array.rank == 2 and array.layout != Layout.ROW_TABLE and self.dice.chance(0.6):
            inner, scope = self.empty_loop(scope)
            outer.body = [inner, *["to += 2;"] * self.dice.chance(0.3)]
        start = f"{array.element.name} *to = ({array.element.name} *){array.start};"
        cell = self.dice.pick("(*to++)", "to[used++]", "to[++used]")
        step = array.element.part(self.dice, cell).assign(self.value(scope))
        inner.body = [self.dice.pick(step, step, f"if {self.condition(scope)} {step}")]
        scalar = self.dice.choice(self.world.scalars)
        return block(start, "int used = 0;", str(outer), f"{scalar} = used % 1000;")

    def swapped_buffers(self, scope: Scope) -> str:
        """A time loop whose two pointers change places."""
        array = self.dice.choice([each for each in self.world.outputs if each.rank == 2])
        element, rows = array.element, self.dice.sample(range(9), 2)
        loop, within = self.empty_loop(replace(scope.repeated(5), regime=Regime.FREE))
        left, right = (element.part(self.dice, f"from[i {sign} 1]").read() for sign in "-+")
        value = combine(combine(left, "+", right), "-", self.term(within))
        loop.body = [element.part(self.dice, "to[i]").assign(value)]
        first, second = (array.at(str(row), "0") for row in rows)
        swap = f"{element.name} *spare = from;", "from = to;", "to = spare;"
        return block(
            f"{element.name} *from = &{first}, *to = &{second};",
            f"for (int time = 0; time < q + 3; time++) {block(str(loop), *swap)}",
        )

    def best_place(self, scope: Scope) -> str:
        """Finds the first or the last place of an extreme value."""
        outer, inner, scope = self.plain_nest(scope, self.dice.randint(1, 2))
        scalar = self.dice.choice(SCALARS)
        (start, best), (declaration, term) = (local(self.world, scalar) for _ in range(2))
        place = " * SIDE + ".join(outer.chain())
        record = block(f"{best} = {term};", f"where = {place};")
        test = f"{term} {self.dice.pick('<', '<=', '>', '>=')} {best}"
        inner.body = [declaration, term.assign(self.value(scope)), f"if ({test}) {record}"]
        result = f"folded = folded * 31 + where + 7 * {best.read().whole()};"
        return block(start, "int where = -1;", f"{best} = 1;", str(outer), result)

    def helper_nest(self, scope: Scope) -> str:
        """A helper that holds a whole loop, and whose two pointers may overlap."""
        array, name = self.dice.choice(self.world.outputs), self.world.fresh("sweep") + "@"
        element = array.element
        sources = [
            each for each in self.world.inputs + self.world.outputs if each.element == element
        ]
        to, source = (element.part(self.dice, f"{each}[e]") for each in ("to", "from"))
        step = self.update(to, source.read(), scope.repeated(MOST_TRIPS))
        self.world.helpers.append(
            f"static void {name}({element.name} *to, const {element.name} *from, int count)\n"
            + block(f"for (int e = 0; e < count; e++) {step}")
        )
        first, second = (
            each.at(str(self.dice.randint(5, 6)), self.dice.pick("0", "1", "q"))
            for each in (array, self.dice.choice(sources))
        )
        return f"{name}(&{first}, &{second}, n);"

    def steered(self, scope: Scope, inner: str) -> str:
        """Puts a nest under control flow that the host must follow. It runs at most three times."""
        cell = self.element(self.dice.choice(self.world.outputs), scope).read()
        datum, body = f"(unsigned){cell.whole()}", block(inner)
        first, second = self.world.scalars[:2]
        label = self.world.fresh("round")
        return self.dice.pick(
            f"if ({datum} & 1) {body}",
            f"if (n > m) {body}",
            f"for (int step = 0; step < {datum} % 3; step++) {block(inner, 'if (step) break;')}",
            f"for (int step = 0; step < 2; step++) {block(inner, second.assign(cell))}",
            block("int step = 0;", f"do {body} while (++step < 3 && {datum} % 2);"),
            block("int step = 0;", f"{label}: {body}", f"if (++step <= q) goto {label};"),
            f"switch ({datum} % 3) "
            + block(
                f"case 0: {first} = 5;", f"case 1: {body}", "break;", f"default: {second} = 3;"
            ),
        )
