"""Plain loop nests in the planner's shapes, and their near misses.

The codelet is called at a size that reaches the planner's variants, and at one that leaves its
loops short or empty. Values are small whole numbers, so sums are exact in any order, and arrays are
no larger than their subscripts need, so that the emulator catches a stray access.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .dice import Dice

# Kept apart, since a floating value that a narrow type cannot hold has no conversion to it.
WIDE_ELEMENTS = ["float", "float", "double", "double", "int", "long"]
WHOLE_ELEMENTS = ["int", "long", "short", "char"]
COUNTERS = ["int"] * 6 + ["long", "long", "unsigned", "size_t"]


@dataclass(frozen=True)
class Axis:
    """A counter, whose values lie from `margin` to below `size + margin`."""

    name: str
    size: str
    margin: int = 0

    def extent(self) -> str:
        return f"{self.size} + {2 * self.margin}" if self.margin else self.size


@dataclass
class Array:
    name: str
    element: str
    axes: list[Axis]
    layout: str
    has_short_rows: bool = False
    """Flat rows then overlap, which breaks what the analysis assumes of them."""

    def count(self) -> str:
        spare = " + 7" * self.has_short_rows
        return " * ".join(f"({axis.extent()}{spare})" for axis in self.axes)

    @property
    def path(self) -> str:
        return f"grid->{self.name}" if self.layout == "member" else self.name

    def clause(self) -> str:
        if self.layout == "table":
            return f", args[{self.name}].size={{{', '.join(axis.extent() for axis in self.axes)}}}"
        is_sized = self.layout in ("bare", "member")
        return f", args[{self.path}].size={{{self.count()}}}" if is_sized else ""

    def setup(self) -> str:
        fill = f"FILL({self.element}, {self.name}, {self.count()});"
        if self.layout != "table":
            return fill
        rows, columns = (axis.extent() for axis in self.axes)
        return f"{fill}\nROWS({self.element}, {self.name}, {rows}, {columns});"

    def argument(self) -> str:
        return f"{self.name}_rows" if self.layout == "table" else self.name

    def parameter(self) -> str:
        if self.layout == "table":
            return f"{self.element} **{self.name}"
        if self.layout in ("bare", "member"):
            return f"{self.element} *{self.name}"
        if self.layout == "flat":
            return f"{self.element} {self.name}[{self.count()}]"
        return f"{self.element} {self.name}" + "".join(f"[{axis.extent()}]" for axis in self.axes)

    def at(self, **subscripts: str) -> str:
        """The element at the counters, but for the subscripts given by counter."""
        indices = [subscripts.get(axis.name, axis.name) for axis in self.axes]
        if self.layout in ("nested", "table"):
            return self.name + "".join(f"[{index}]" for index in indices)
        offset = indices[0]
        for axis, index in zip(self.axes[1:], indices[1:], strict=True):
            pitch = "q" if self.has_short_rows else axis.extent()
            offset = f"({offset}) * ({pitch}) + {index}"
        return f"{self.path}[{offset}]"


class ShapeProgram:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.elements = WIDE_ELEMENTS if dice.chance(0.65) else WHOLE_ELEMENTS
        self.element = dice.choice(self.elements)
        self.counter = dice.choice(COUNTERS)
        self.layout = dice.weighted({"nested": 4, "flat": 2, "bare": 2, "table": 1, "member": 1})
        self.has_outer_counters = self.dice.chance(0.25)
        # How often a choice strays from what the planner looks for.
        self.wildness = dice.choice([0.0, 0.1, 0.25])
        self.arrays: list[Array] = []
        self.sizes = (0, 0, 0)

    def strays(self) -> bool:
        return self.dice.chance(self.wildness)

    def size(self, least: int, most: int) -> int:
        """Often a multiple of 4, which the aligned variants need."""
        size = self.dice.randint(least, most)
        return size + -size % 4 if self.dice.chance(0.6) else size

    def axes(self, margins: list[int]) -> tuple[Axis, Axis, Axis]:
        i, j, k = (
            Axis(name, size, self.dice.choice(margins))
            for name, size in zip("ijk", "nmp", strict=True)
        )
        return i, j, k

    def array(self, *axes: Axis, turning: float = 0.0) -> Array:
        order = self.dice.sample(axes, len(axes)) if self.dice.chance(turning) else list(axes)
        element = self.dice.choice(self.elements) if self.strays() else self.element
        layout = "nested" if self.layout == "table" and len(axes) != 2 else self.layout
        has_short_rows = (
            layout not in ("nested", "table") and self.strays() and self.dice.chance(0.5)
        )
        name = f"a{len(self.arrays)}"
        self.arrays.append(Array(name, element, order, layout, has_short_rows))
        return self.arrays[-1]

    def near(self, array: Array, moving: float = 0.6) -> str:
        shifted = {
            axis.name: f"{axis.name} + {self.dice.randint(-axis.margin, axis.margin)}"
            for axis in array.axes
            if axis.margin and self.dice.chance(moving)
        }
        return array.at(**shifted)

    def loop(self, axis: Axis, body: str, *corners: Axis) -> str:
        """With `corners`, it starts or ends at one of those counters."""
        name, low, high = axis.name, str(axis.margin), f"{axis.size} + {axis.margin}"
        if corners:
            corner = self.dice.choice(corners)
            edge = corner.name + self.dice.pick("", " + 1")
            has_same_range = (corner.size, corner.margin) == (axis.size, axis.margin)
            if self.dice.chance(0.5 if has_same_range else 0.8):
                low = edge if has_same_range else f"{edge} + {low}"
            else:
                high = edge if has_same_range else f"({edge} < {high} ? {edge} : {high})"
        elif self.strays():
            low = f"{low} + {self.dice.pick('1', '3', 'q')}"
        kind = self.dice.pick(*COUNTERS) if self.strays() else self.counter
        start = name if self.has_outer_counters else f"{kind} {name}"
        if self.strays() and {kind, self.counter} <= {"int", "long"}:
            header = f"{start} = (long)({high}) - 1; {name} >= (long)({low}); {name}--"
        else:
            step = f"{name} += 2" if self.strays() and self.dice.chance(0.3) else f"{name}++"
            header = f"{start} = {low}; {name} < {high}; {step}"
        return f"for ({header}) {{\n{body}\n}}"

    def nest(self, axes: list[Axis], body: str, triangular: float = 0.1) -> str:
        order = self.dice.sample(axes, len(axes)) if self.strays() else axes
        for depth in reversed(range(len(order))):
            body = self.loop(order[depth], body, *(order[:depth] * self.dice.chance(triangular)))
        return body

    def test(self, axes: list[Axis]) -> str:
        left, right = (f"(int){self.dice.choice(axes).name}" for _ in range(2))
        return self.dice.pick(
            f"{left} <= {right}",
            f"{left} > {right} + q",
            f"{left} + {right} < n",
            f"({left} + {right}) % 2",
            f"{left} > 2 && q",
            f"{left} != 7",
        )

    def guarded(self, axes: list[Axis], body: str) -> str:
        if not self.strays():
            return body
        test = self.test(axes)
        return self.dice.pick(f"if ({test}) {{\n{body}\n}}", f"if ({test}) continue;\n{body}")

    def product(self, factors: list[Array]) -> str:
        reads = [self.near(array) for array in factors]
        left, right = reads[0], reads[-1]
        if self.strays():
            return self.dice.pick(
                f"({left} - {right}) * ({left} - {right})",
                f"({left} > 0 ? {right} : 1)",
                f"({left} < {right} ? {left} : {right})",
                f"{left} * {right} + {self.near(factors[0])} * {self.near(factors[-1])}",
                f"({left} + q) * ({right} + (int)k % 2)",
            )
        return " * ".join(reads + ["q"] * self.dice.chance(0.2))

    def summed(self, place: str, over: Callable[[str], str], term: str) -> str:
        """Sums `term` into `place`, in one of the usual spellings."""
        sign = self.dice.pick("+=", "+=", "-=")
        in_memory, in_scalar = over(f"{place} {sign} {term};"), over(f"s {sign} {term};")
        return self.dice.pick(
            in_memory,
            f"{place} {self.dice.pick('= 0', '*= -1')};\n{in_memory}",
            f"{in_memory}\n{place} = 1 - {place};",
            f"{{ {self.element} s = 0;\n{in_scalar}\n{place} = s; }}",
            f"s = {place};\n{in_scalar}\n{place} = s > 0 ? s : q;",
            f"s = 1;\n{in_scalar}\nif (s > 0) {place} += s;",
        )

    def contraction(self) -> str:
        i, j, k = self.axes([0, 0, 0, 1, 2])
        if self.dice.chance(0.3):
            j, k = Axis("j", "n", i.margin), self.dice.choice([k, Axis("k", "n", i.margin)])
        batch = [Axis("h", "3")] * self.dice.chance(0.2)
        self.sizes = (self.size(33, 140), self.size(20, 140), self.size(17, 70))
        if self.dice.chance(0.2):
            self.sizes = (self.size(12, 40), self.size(12, 40), self.size(1030, 1500))
        elif k.size == "p" and self.dice.chance(0.01):
            self.sizes = (self.size(1850, 1900), self.size(1850, 1900), self.size(16, 20))
        factors = [self.array(*batch, i, k, turning=0.5), self.array(*batch, k, j, turning=0.5)]
        if self.strays():
            factors.insert(1, self.array(*self.dice.sample([i, j, k], self.dice.randint(1, 2))))
        place, term = self.array(*batch, i, j, turning=0.3).at(), self.product(factors)
        if self.dice.chance(0.25):
            order = self.dice.sample([i, j, k], 3)
            return self.nest([*batch, *order], self.guarded(order, f"{place} += {term};"))
        corners = [*batch, i, j] * self.dice.chance(0.25)
        body = self.summed(place, lambda step: self.loop(k, step, *corners), term)
        return self.nest([*batch, i, j], self.guarded([*batch, i, j], body), 0.2)

    def update(self, axes: list[Axis], target: Array, sources: list[Array]) -> str:
        reads = [self.near(self.dice.choice(sources)) for _ in range(self.dice.randint(1, 7))]
        value = " + ".join(f"{self.dice.randint(1, 3)} * {read}" for read in reads)
        place = target.at() if self.dice.chance(0.8) else self.near(target)
        if not self.strays():
            return self.dice.pick(
                f"{place} = {value};",
                f"{place} += {value};",
                f"s = {value};\n{place} = s - {reads[0]};",
            )
        return self.dice.pick(
            f"{place} = {value};\n{place} *= 2;",
            f"{place} = {value};\n{self.array(*axes).at()} = {self.near(target, 0.2)};",
            f"{place} = {self.test(axes)} ? {value} : {reads[0]};",
            f"if ({reads[0]} > 0) {place} = {value}; else {place} -= 1;",
            f"{place} = (int)({value} + {self.near(target)}) % 5;",
            f"{place} = 60 / ((int){reads[0]} % 3 + 3) + {value};",
            f"s = 0;\nfor (int e = 0; e < 3; e++) s += e * ({value});\n{place} = s;",
            f"{place} = {value};\ntotal += {reads[0]};",
        )

    def sweep(self) -> str:
        axes = list(self.axes([0, 1, 1, 2, 4]))[: self.dice.randint(1, 3)]
        self.sizes = [
            (self.size(262200, 263000), 1, 1),
            (self.size(520, 560), self.size(520, 560), 1),
            (self.size(66, 72), self.size(66, 72), self.size(66, 72)),
        ][len(axes) - 1]
        turning = self.dice.choice([0, 0, 0, 0.8])
        sources = [self.array(*axes, turning=turning) for _ in range(self.dice.randint(1, 2))]
        if self.dice.chance(0.3):
            sources.append(self.array(self.dice.choice(axes)))
        body = self.update(axes, self.array(*axes), sources)
        return self.nest(axes, self.guarded(axes, body))

    def chain(self) -> str:
        """Nests that may fuse, through arrays that may become scalars."""
        axes = list(self.axes([0, 0, 1]))[: self.dice.randint(1, 2)]
        self.sizes = (self.size(9, 90), self.size(9, 90), 1)
        source = self.array(*axes)
        parts = []
        if self.dice.chance(0.5):
            local = Array(
                "local", self.element, [Axis(a.name, f"1 + {a.extent()}") for a in axes], "nested"
            )
            ranges = "".join(
                f"for (int {a.name} = 0; {a.name} < {a.size}; {a.name}++)\n" for a in axes
            )
            first = f"{ranges}{local.at()} = 2 * {source.at()};"
            source = self.array(*axes)
            parts += [f"{local.parameter()};", first, f"{ranges}{source.at()} -= {local.at()};"]
        for _ in range(self.dice.randint(2, 3)):
            target = self.array(*axes)
            body = (
                self.update(axes, target, [source]) + f"\n{target.at()} = (int){target.at()} % 5;"
            )
            parts.append(self.nest(axes, self.guarded(axes, body)))
            source = self.dice.choice([target, target, source])
        return "\n".join(parts)

    def rows(self) -> str:
        """Inner loops that lanes may share, and statements between them."""
        i, _, k = self.axes([0, 0, 1])
        outer = [Axis("h", "3")] * self.dice.chance(0.2) + [i]
        self.sizes = (self.size(9, 100), 1, self.size(24, 300))
        if self.dice.chance(0.15):
            self.sizes = (self.size(2, 5), 1, self.size(4096, 4500))
        matrix = self.array(*outer, k, turning=0.8)
        parts = []
        for _ in range(self.dice.randint(1, 3)):
            place = self.array(*outer).at()
            corners = [i] * self.strays()

            def over(step: str, corners: list[Axis] = corners) -> str:
                return self.loop(k, self.guarded([i, k], step), *corners)

            term = self.product([matrix, self.array(k)])
            parts.append(self.summed(place, over, term))
            if self.dice.chance(0.4):
                change = f"{matrix.at()} = (int)({self.near(matrix, self.wildness)} + {place}) % 3;"
                parts.append(over(change))
            if self.strays():
                first = matrix.at(k=str(k.margin))
                fold = over(f"{first} = (int)({first} + {self.near(matrix)}) % 3;")
                parts.append(self.dice.pick(f"{first} = (int){place} % 3;", fold))
        body = "\n".join(parts)
        if self.dice.chance(0.2):
            body = f"for (int round = 0; round < q; round++) {{\n{body}\n}}"
        return self.nest(outer, self.guarded(outer, body))

    def reduction(self) -> str:
        axes = list(self.axes([0, 1]))[: self.dice.randint(1, 2)]
        self.sizes = (self.size(9, 250), self.size(9, 250), 1)
        if len(axes) == 1 and self.dice.chance(0.5):
            self.sizes = (self.size(33000, 50000), 1, 1)
        read = self.near(self.array(*axes, turning=0.3))
        cell = self.array(Axis("e", "2")).at(e="1")
        steps = [f"total += {read};", f"s -= {read};", f"{cell} += {read};"]
        steps += [f"bits {self.dice.pick('^=', '|=', '&=', '+=')} (int){read} + 4 * i;"]
        if self.strays():
            steps += [f"s = {read} - s;", f"if ({read} > s) s = {read};", f"{cell} = total % 5;"]
        body = "\n".join(self.dice.sample(steps, self.dice.randint(1, 3)))
        return self.nest(axes, self.guarded(axes, body)) + "\ntotal += 3 * (long)s;"

    def steps(self) -> str:
        """A time loop around nests, wavefronts, sums and statements of one thread."""
        axes = list(self.axes([1, 1, 2]))[: self.dice.randint(1, 2)]
        self.sizes = (self.size(8, 60), self.size(8, 60), self.dice.randint(4, 7))
        fields = [self.array(*axes), self.array(*axes)]
        parts = []
        for _ in range(self.dice.randint(2, 4)):
            target, source = self.dice.sample(fields, 2)
            source = target if self.dice.chance(0.25) else source
            value = " + 2 * ".join(self.near(source) for _ in range(self.dice.randint(1, 3)))
            corner = {axis.name: str(axis.margin - 1) for axis in axes}
            cell = source.at(**corner)
            store = (
                f"{target.at()} = (int)({value} + {self.dice.pick('t', 'total % 9', cell)}) % 7;"
            )
            parts += [self.nest(axes, self.guarded(axes, store))]
            jump = self.dice.pick("break", "continue")
            parts += self.dice.choice(
                [
                    [],
                    [],
                    ["total = 0;", self.nest(axes, f"total += (int){target.at()};")],
                    [f"{cell} = (int)({target.at(**corner)} + t) % 5;"],
                    [f"if ((total + (int){cell} + t) % 4 == 3) {jump};"],
                    ["bits = bits * 3 + t;"],
                ]
            )
        body = "\n".join(parts)
        return self.dice.pick(
            f"for (int t = 0; t < p; t++) {{\n{body}\n}}",
            f"int t = 0;\nwhile (t++ < p && total != 11) {{\n{body}\n}}",
            f"int t = 0;\ndo {{\n{body}\n}} while (++t < p);",
        )

    def square_axes(self, names: str) -> list[Axis]:
        margin = self.dice.pick(0, 0, 1)
        self.sizes = (self.size(9, 70), 1, 1)
        return [Axis(name, "n", margin) for name in names]

    def pivots(self) -> str:
        """Each step reads the row, the column or the element of its own counter."""
        k, i, j = self.square_axes("kij")
        axes = self.dice.pick([j], [i, j], [i, j])
        array = self.array(*axes, turning=0.2)
        place, left, right = array.at(), array.at(j="k"), array.at(i="k")
        if self.strays():
            right = self.dice.pick(array.at(i="k", j="k"), array.at(i="j", j="k"), self.near(array))
        relation = self.dice.pick("!=", ">")
        body = self.dice.pick(
            f"{place} = (int)({place} - {left} * {right} + 1) % 5;",
            f"s = (int)({left} + {right}) % 7;\nif (s < {place}) {place} = s;",
            f"if ((int)j {relation} (int)k) {place} = (int)({place} + {left}) % 5;",
        )
        for axis in reversed(axes):
            body = self.loop(axis, body, *[k] * self.dice.chance(0.3))
        return self.loop(k, body)

    def pairs(self) -> str:
        """Each pair adds to both of its members."""
        i, j = self.square_axes("ij")
        force, position = self.array(i), self.array(i)
        other = force if self.dice.chance(0.8) else self.array(i)
        source = force if self.strays() and self.dice.chance(0.5) else position
        steps = [
            f"s = (int)({position.at()} - 2 * {source.at(i='j')}) % 5;",
            f"{force.at()} += s;",
            f"{other.at(i='j')} {self.dice.pick('-=', '-=', '+=', '=')} s;",
            *["total += (int)s;"] * self.dice.chance(0.3),
        ]
        return self.nest([i, j], self.guarded([i, j], "\n".join(steps)), 0.7)

    def text(self) -> str:
        shapes = [self.contraction, self.contraction, self.sweep, self.sweep, self.rows]
        shapes += [self.chain, self.reduction, self.steps, self.pivots, self.pairs]
        body = self.dice.choice(shapes)()
        results = ["total", "bits"] + ["(long)s"] * self.strays()
        if self.has_outer_counters and self.strays():
            results.append("i + 3 * j + 5 * k")
        parameters = ", ".join(array.parameter() for array in self.arrays)
        arguments = ", ".join(array.argument() for array in self.arrays)
        setup = [array.setup() for array in self.arrays]
        record = ""
        if self.layout == "member":
            record = f"struct grid@ {{ {parameters.replace(',', ';')}; }};"
            setup.append(f"struct grid@ grid = {{{arguments}}};")
            parameters, arguments = "const struct grid@ *grid", "&grid"
        sized = "".join(array.clause() for array in self.arrays)
        return "\n".join(
            [
                record,
                f"#pragma hmpp f@ codelet, target=CUDA{sized}",
                f"static long f@(int n, int m, int p, int q, {parameters})\n{{",
                f"{self.counter} h = 0, i = 0, j = 0, k = 0;",
                f"{self.element} s = 0;\nlong total = 0;\nunsigned bits = 12345;",
                body,
                f"return {' + '.join(results)};\n}}",
                "static void call@(int n, int m, int p, int q)\n{\nlong result;",
                *setup,
                "#pragma hmpp f@ callsite",
                f"result = f@(n, m, p, q, {arguments});",
                'printf("f@ %d %d %d: %ld", n, m, p, result);\ndigest = 0;',
                *(f"SHOW({a.element}, {a.name});" for a in self.arrays),
                'printf("\\n");\n}',
                f"static void run@(void)\n{{\n{self.calls()}\n}}",
            ]
        )

    def calls(self) -> str:
        short = [min(size, self.dice.choice([1, 2, 5, 13, 50])) for size in self.sizes]
        trials = [(*self.sizes, self.dice.randint(1, 2)), (*short, self.dice.choice([0, 2, 7]))]
        return "\n".join(f"call@{trial};" for trial in trials)
