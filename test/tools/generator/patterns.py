"""Reductions, scans, compaction, histograms and sparse rows as sequential loops, and near misses.

Values are small whole numbers, so ties abound and sums are exact in any order. Several patterns may
share a loop. Each has its own outputs, and adds its scalars to the codelet's result.
"""

from dataclasses import dataclass, field

from .dice import Dice
from .statements import block

FLOATING = ["float", "double"]
WIDE = ["int", "int", "long", *FLOATING, "float"]
WRAPPING = ["unsigned", "unsigned long", "unsigned char", "unsigned short"]
SIZES = [0, 1, 2, 31, 33, 127, 512, 513, 1025, 2048, 4099]
# No term is greater in magnitude, so no sum leaves the whole numbers of a float.
GREATEST_TERM = 200


@dataclass
class Pattern:
    body: str
    before: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)


class PatternProgram:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.wildness = dice.pick(0.0, 0.0, 0.15, 0.4)
        self.arrays: dict[str, tuple[str, list[str]]] = {}
        self.names = 0
        self.inputs = [self.array(dice.choice([*WIDE, "short", "signed char"])) for _ in range(2)]
        self.keys = self.array(dice.pick("int", "unsigned char", "short"))

    def strays(self) -> bool:
        return self.dice.chance(self.wildness)

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def array(self, element: str, *extents: str) -> str:
        name = self.fresh("a")
        self.arrays[name] = (element, list(extents or ["n + 2"]))
        return name

    def term(self) -> str:
        first, second = (f"{name}[i]" for name in self.dice.sample(self.inputs, 2))
        spread = f"(int)(i * 37 % {self.dice.pick(7, GREATEST_TERM - 9)})"
        following = f"{self.inputs[0]}[i + 1]"
        return self.dice.pick(
            first,
            first,
            f"({first} * {second})",
            f"({first} - {following})",
            f"({first} + {spread})",
            f"({second} * {first} - {spread})",
        )

    def test(self) -> str:
        rare = f"i % {self.dice.pick(97, 700)} == 5"
        usual = f"{self.term()} {self.dice.pick('>', '<', '!=', '==', '>=')} 0"
        return self.dice.pick(usual, usual, usual, rare, f"{self.keys}[i] == 1", "q > 1")

    def sometimes(self, statement: str) -> str:
        return f"if ({self.test()}) {block(statement)}" if self.dice.chance(0.3) else statement

    def scalar(self, kind: str, start: str) -> tuple[str, Pattern]:
        """A variable, or an element that stands for one."""
        if self.dice.chance(0.2):
            place = f"{self.array(kind, '3')}[{self.dice.pick('0', '2', 'q % 3')}]"
            return place, Pattern("", [f"{place} = {start};"])
        name = self.fresh("s")
        return name, Pattern("", [f"{kind} {name} = {start};"], [name])

    def accumulation(self, total: str, kind: str) -> list[str]:
        """Spellings of updates by one operator."""
        term = self.term() if kind not in WRAPPING else f"(int){self.term()}"
        sums = [f"{total} += {term};", f"{total} = {term} + {total};", f"{total} -= {term};"]
        sums += [f"{total}++;", f"{total} = {self.test()} ? {total} + {term} : {total};"]
        factor = f"({term} | 1U)" if kind in WRAPPING else f"({self.test()} ? -1 : 1)"
        choices = [sums, sums, [f"{total} *= {factor};"], self.extreme(total, kind)]
        logical = self.dice.pick("&&", "||")
        choices.append([f"{total} = {total} {logical} {self.test()};"])
        if kind not in FLOATING:
            choices.append([f"{total} {self.dice.pick('&', '|', '^')}= (int){term};"])
        return self.dice.choice(choices)

    def extreme(self, best: str, kind: str) -> list[str]:
        term = self.term() if kind not in WRAPPING else f"(int){self.term()}"
        wins, loses, function = self.dice.pick((">", "<", "fmax"), ("<", ">", "fmin"))
        tie = self.dice.pick("", "=")
        spellings = [
            f"if ({term} {wins}{tie} {best}) {best} = {term};",
            f"if ({best} {loses}{tie} {term}) {best} = {term};",
            f"if (!({term} {loses}{tie} {best})) {best} = {term};",
            f"{best} = {term} {wins}{tie} {best} ? {term} : {best};",
            f"{best} = {best} {wins}{tie} {term} ? {best} : {term};",
        ]
        return spellings + [f"{best} = {function}({best}, {term});"] * 2 * (kind in FLOATING)

    def updates(self, total: str, kind: str) -> str:
        """One or two, and now and then one by another operator."""
        spellings = self.accumulation(total, kind)
        chosen = self.dice.choices(spellings, k=self.dice.pick(1, 1, 2))
        chosen += self.accumulation(total, kind)[:1] * self.strays()
        return "\n".join(self.sometimes(each) for each in chosen)

    def reduction(self) -> Pattern:
        kind = self.dice.choice(WIDE + WRAPPING)
        total, pattern = self.scalar(kind, self.dice.pick("0", "1", "q", "99"))
        pattern.body = self.updates(total, kind)
        if self.strays():
            pattern.body = f"if ({total} < 50) {block(pattern.body)}"
        return pattern

    def best_place(self) -> Pattern:
        where, relation = self.fresh("at"), self.dice.pick("<", "<=", ">", ">=")
        if self.dice.chance(0.25):
            array = self.dice.choice(self.inputs)
            body = f"if ({array}[i] {relation} {array}[{where}]) {where} = i;"
            return Pattern(body, [f"long {where} = 0;"], [where])
        best, pattern = self.scalar(self.dice.choice(WIDE), self.dice.pick("0", "-999", "999"))
        term, also = self.term(), f" && {self.test()}" * self.dice.chance(0.2)
        steps = [f"{best} = {term}{' + 1' * self.strays()};", f"{where} = i;"]
        steps += [f"{where} += 2;"] * self.strays()
        self.dice.shuffle(steps)
        pattern.body = f"if ({term} {relation} {best}{also}) {block(*steps)}"
        if self.strays():
            pattern.body += f" else if ({term} == {best}) {where} = -5;"
        pattern.before.append(f"long {where} = -1;")
        pattern.results.append(where)
        return pattern

    def scan(self) -> Pattern:
        """Inclusive or exclusive, and perhaps segmented."""
        kind = self.dice.choice(WIDE + WRAPPING)
        total, pattern = self.scalar(kind, self.dice.pick("0", "1", "q"))
        out = self.array(kind)
        steps = [self.updates(total, kind), self.sometimes(f"{out}[i] = {total};")]
        if self.dice.chance(0.4):
            steps.append(f"if ({self.test()}) {total} = {self.dice.pick('0', '1', 'q')};")
        if self.strays():
            steps.append(self.dice.pick(f"if ({total} > 9) {total} = 0;", f"{out}[i + 1] = 3;"))
        self.dice.shuffle(steps)
        pattern.body = "\n".join(steps)
        return pattern

    def recurrence(self) -> Pattern:
        """Through a scalar, or through the element before."""
        kind = self.dice.choice(WIDE + WRAPPING)
        out, term = self.array(kind), f"(int){self.term()}"
        factors = ["1", "1", "-1", f"({self.test()})"]
        factors += ["3U", f"(unsigned){term}"] * (kind in WRAPPING)
        factor = self.dice.choice(factors)
        if self.dice.chance(0.5):
            here, before = self.dice.pick(("i + 1", "i"), ("i + 1", "i"), ("i", "i + 1"))
            here = "i + 2" if self.strays() else here
            last = f"{out}[{before}]"
            scaled = last if factor == "1" else f"{factor} * {last}"
            value = self.dice.pick(f"{scaled} + {term}", f"{self.test()} ? {term} : {scaled} + 1")
            return Pattern(f"{out}[{here}] = {value};")
        total, pattern = self.scalar(kind, "1")
        pattern.body = f"{total} = {total} * {factor} + {term};"
        pattern.body += f"\n{out}[i] = {total};" * self.dice.chance(0.6)
        return pattern

    def compaction(self) -> Pattern:
        kind, count, term = self.dice.choice(WIDE), self.fresh("k"), self.term()
        out, other = self.array(kind, "2 * n + 4"), self.array("int", "2 * n + 4")
        if self.dice.chance(0.15):
            start = f"{kind} *{count} = {out};"
            return Pattern(
                f"if ({self.test()}) *{count}++ = {term};", [start], [f"{count} - {out}"]
            )
        forms = [
            f"{out}[{count}++] = {term};",
            f"{out}[++{count}] = {term};",
            f"{out}[{count}] = {term};\n{other}[{count}] = i;\n{count} += 1;",
            f"{out}[{count}++] = {term};\n{out}[{count}++] = i;",
        ]
        misses = [
            f"{out}[{count}] = {term};\n{out}[{count} + 1] = i;\n{count}++;",
            f"{out}[{count} + 1] = {out}[{count}] + 1;\n{count}++;",
            f"if ({count} < 40) {out}[{count}++] = {term};",
            f"{out}[{count}] = {term};\nif ({self.test()}) {count}++;",
            f"{out}[{count}++] = {out}[i];",
        ]
        step = self.dice.choice(misses if self.strays() else forms)
        start = f"{self.dice.pick('int', 'long', 'unsigned')} {count} = {self.dice.pick(0, 1)};"
        return Pattern(f"if ({self.test()}) {block(step)}", [start], [count])

    def split(self) -> Pattern:
        """The two parts may run into each other."""
        kind, low, high = self.dice.choice(WIDE), self.fresh("k"), self.fresh("k")
        out = self.array(kind, "2 * n + 4")
        other = self.dice.pick(out, out, self.array(kind, "2 * n + 4"))
        start, step = self.dice.pick(("n", "++"), ("n / 2", "++"), ("n", "--"))
        body = f"if ({self.test()}) {out}[{low}++] = {self.term()};\n"
        otherwise = f"if ({self.test()})" if self.strays() else "else"
        body += f"{otherwise} {other}[{high}{step}] = i;"
        return Pattern(body, [f"int {low} = 0, {high} = {start};"], [low, high])

    def key(self, bins: str) -> str:
        value = f"(unsigned)(int){self.dice.pick(self.term(), f'{self.keys}[i]', 'i', 'q')}"
        return f"{value} % ({bins})"

    def histogram(self) -> Pattern:
        kind = self.dice.choice(WIDE + WRAPPING)
        extents = self.dice.pick(["5"], ["256"], ["q + 3"], ["n + 2"], ["4", "q + 2"], ["20000"])
        bins = self.array(kind, *extents)

        def cell() -> str:
            return bins + "".join(f"[{self.key(extent)}]" for extent in extents)

        place = cell()
        steps = [self.updates(place, kind)]
        if self.strays():
            out = self.array(kind)
            misses = [f"{out}[i] = {cell()};", f"{out}[i] = {place}++;", f"{cell()} = 1;"]
            steps.append(self.dice.pick(*misses, f"if ({cell()} > 3) {place}--;"))
        return Pattern("\n".join(steps))

    def rows(self) -> Pattern:
        """Its rows are mostly short or empty, and a few are long."""
        kind, total = self.dice.choice(WIDE), self.fresh("s")
        starts, columns = self.array("int", "n + 2"), self.array("int", "6 * n + 1")
        values, out = self.array(kind, "6 * n + 1"), self.array(kind)
        length = f"(r % 512 == 511 ? {self.dice.pick(3, 600, 1500)} : r * r % 7 % 4)"
        before = [
            f"{starts}[0] = 0;",
            f"for (int r = 0; r < n; r++) {starts}[r + 1] = {starts}[r] + {length};",
            f"for (int e = 0; e < 6 * n; e++) {columns}[e] = e * 7 % n;",
        ]
        row = f"for (int e = {starts}[i]; e < {starts}[i + 1]; e++)"
        product = f"{values}[e] * {self.inputs[0]}[{columns}[e]]"
        forms = [
            f"{kind} {total} = 0;\n{row} {total} += {product};\n{out}[i] = {total};",
            f"{row} {out}[i] += {product};",
            f"{out}[i] = 1;\n{row} if ({product} > {out}[i]) {out}[i] = {product};",
            f"{row} {out}[{columns}[e]] += {values}[e];",
        ]
        miss = f"{row} {out}[i] = (int)({out}[i] + {out}[{columns}[e]] + 1) % 9;"
        return Pattern(miss if self.strays() else self.dice.choice(forms), before)

    def loop(self, body: str) -> str:
        counter = self.dice.pick("int", "int", "int", "long", "unsigned", "size_t")
        start = self.dice.pick("0", "0", "1", "q")
        nested = "for (int r = 0; r < n / 300; r++)\nfor (int c = 0; c < 300; c++) " + block(
            "int i = r * 300 + c;", body
        )
        plain = f"for ({counter} i = {start}; i < n; i++) {block(body)}"
        downward = f"for (int i = n - 1; i >= {start}; i--) {block(body)}"
        strided = f"for ({counter} i = {start}; i < n; i += 3) {block(body)}"
        return self.dice.weighted({plain: 7, downward: 1, strided: 1, nested: 1})

    def nest(self) -> str:
        makers = [self.reduction, self.reduction, self.best_place, self.scan, self.scan]
        makers += [self.recurrence, self.compaction, self.split, self.rows]
        makers += [self.histogram, self.histogram]
        patterns = [make() for make in self.dice.choices(makers, k=self.dice.pick(1, 1, 1, 2, 3))]
        steps = [pattern.body for pattern in patterns]
        if self.dice.chance(0.2):
            steps.append(f"{self.array('int')}[i] = {self.term()};")
        if self.dice.chance(0.1):
            steps.append(f"if ({self.test()}) {'break' if self.strays() else 'continue'};")
        self.dice.shuffle(steps)
        return "\n".join(
            [
                *(line for pattern in patterns for line in pattern.before),
                self.loop("\n".join(steps)),
                *(f"all = all * 31 + (long)({each});" for p in patterns for each in p.results),
            ]
        )

    def text(self) -> str:
        nests = [self.nest() for _ in range(self.dice.pick(1, 2))]
        parameters, setup, shown = [], [], []
        for name, (element, extents) in self.arrays.items():
            parameters.append(f"{element} {name}" + "".join(f"[{each}]" for each in extents))
            setup.append(f"FILL({element}, {name}, {' * '.join(f'({e})' for e in extents)});")
            shown.append(f"SHOW({element}, {name});")
        sizes = [self.dice.randint(1100, 5000), self.dice.choice(SIZES)]
        return "\n".join(
            [
                "#pragma hmpp f@ codelet, target=CUDA",
                f"static unsigned long f@(int n, int q, {', '.join(parameters)})",
                block("unsigned long all = 0;", *nests, "return all;"),
                "static void call@(int n, int q)\n{\nunsigned long result;",
                *setup,
                "#pragma hmpp f@ callsite",
                f"result = f@(n, q, {', '.join(self.arrays)});",
                'printf("f@ %d %d: %lu", n, q, result);\ndigest = 0;',
                *shown,
                'printf("\\n");\n}',
                "static void run@(void)",
                block(*(f"call@({size}, {self.dice.randint(0, 3)});" for size in sizes)),
            ]
        )
