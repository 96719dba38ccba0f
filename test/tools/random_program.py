#!/usr/bin/env python3
"""Prints a seeded random C program whose codelets carry random loop directives, legal and not.

Where there are directives, all subscripts and conditions are affine, so that hmppc can prove or
refute each one. The program must then print the same with and without them.
"""

import argparse
import random
from dataclasses import dataclass, field

SIDE = 48
MARGIN = 4
MATRICES = ["a", "b", "c"]
VECTORS = ["x", "y"]
SCALARS = ["s", "t"]
PARAMETERS = (
    "int n, int m, int w, unsigned a[w][w], unsigned b[SIDE][SIDE], unsigned c[SIDE * SIDE], "
    "unsigned x[SIDE], unsigned y[SIDE], const unsigned in[SIDE][SIDE], const unsigned v[SIDE]"
)
PRELUDE = f"""#include <stdio.h>
#define SIDE {SIDE}
static unsigned a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE * SIDE], x[SIDE], y[SIDE];
static unsigned in[SIDE][SIDE], v[SIDE];
static unsigned twist(unsigned value) {{ return value & 4 ? value * 3 : value + 7; }}
typedef struct {{ unsigned low, high; }} Pair;
static unsigned weigh(Pair pair) {{ return pair.low * pair.high; }}
static unsigned first_odd(const unsigned *row, int count)
{{
    for (int e = 0; e < count; e++)
        if (row[e] & 1)
            return e;
    return 99;
}}
static void bump(unsigned *place, unsigned by) {{ *place += by; }}
static unsigned digest(unsigned *data, int count, unsigned seed)
{{
    unsigned sum = 0;
    for (int e = 0; e < count; e++) {{
        sum = sum * 31 + data[e];
        data[e] = (e + seed) * 2654435761u >> 9;
    }}
    return sum;
}}
static void show(int codelet, unsigned result)
{{
    printf("%d: %u", codelet, result);
    printf(" %u %u", digest(*a, SIDE * SIDE, 1), digest(*b, SIDE * SIDE, 2));
    printf(" %u %u %u\\n", digest(c, SIDE * SIDE, 3), digest(x, SIDE, 4), digest(y, SIDE, 5));
}}
"""


@dataclass
class Loop:
    counter: str
    header: str
    body: list["Loop | str"] = field(default_factory=list)

    def chain(self) -> list[str]:
        """The counters from this loop down through the first loop of each body."""
        inner = next((item for item in self.body if isinstance(item, Loop)), None)
        return [self.counter, *(inner.chain() if inner else [])]


class Codelet:
    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        self.has_directives = self.chance(0.7)
        # How often a statement strays from the forms that leave its loops parallel.
        self.wildness = dice.choice([0.0, 0.1, 0.3])

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def subscript(self, counters: list[str]) -> str:
        if not counters or self.chance(0.1):
            return str(self.dice.randrange(SIDE))
        counter = self.dice.choice(counters)
        if not self.has_directives and self.chance(0.05):
            return f"v[{counter}] % SIDE"
        if not self.has_directives and self.chance(0.1):
            return f"SIDE - 1 - {counter}"
        return f"{counter} + {self.dice.randint(-2, 2)}" if self.chance(0.5) else counter

    def element(self, array: str, row: str, column: str) -> str:
        if array in [*VECTORS, "v"]:
            return f"{array}[{column}]"
        return f"c[({row}) * w + {column}]" if array == "c" else f"{array}[{row}][{column}]"

    def any_element(self, arrays: list[str], counters: list[str]) -> str:
        array = self.dice.choice(arrays)
        return self.element(array, self.subscript(counters), self.subscript(counters))

    def term(self, counters: list[str]) -> str:
        if self.chance(self.wildness):
            return self.any_element(MATRICES + VECTORS, counters)
        if self.chance(self.wildness / 2):
            return self.dice.choice(SCALARS)
        if counters and self.chance(0.2):
            return f"(unsigned){self.dice.choice(counters)}"
        read = self.any_element(["in", "in", "v"], counters)
        return f"twist({read})" if self.chance(0.1) else read

    def value(self, counters: list[str]) -> str:
        terms = [self.term(counters) for _ in range(self.dice.randint(1, 3))]
        return self.dice.choice([" + ", " * 3 + ", " ^ "]).join(terms)

    def place(self, counters: list[str]) -> str:
        if self.chance(self.wildness) or not counters:
            return self.any_element(MATRICES + VECTORS, counters)
        if len(counters) == 1:
            return self.element(self.dice.choice(VECTORS), "", counters[0])
        return self.element(self.dice.choice(MATRICES), *self.dice.sample(counters, 2))

    def condition(self, counters: list[str]) -> str:
        if not counters or (not self.has_directives and self.chance(0.5)):
            return "m > 12" if self.has_directives else f"({self.term(counters)} & 2)"
        left = self.dice.choice(counters)
        right = self.dice.choice([*counters, "m", "9"])
        return self.dice.choice([f"{left} < {right}", f"{left} != {right}", f"{left} % 2 == 0"])

    def statement(self, counters: list[str]) -> str:
        place, value = self.place(counters), self.value(counters)
        scalar = self.dice.choice(SCALARS)
        forms = [
            f"{place} = {value};",
            f"{place} += {value};",
            f"{place} = {place} * 3 + {value};",
            f"bump(&{place}, {value});",
            f"{scalar} = {value}; {place} += {scalar};",
            f"work[0] = {value}; work[1] = work[0] * 5; {place} ^= work[1];",
            f"if ({self.condition(counters)}) {place} += {value};",
        ]
        if not self.has_directives:
            forms += self.irregular_statements(place, value, counters)
        if self.chance(self.wildness + 0.05):
            forms = [f"{scalar} += {value};", f"{scalar} = {value};"]
            if counters:
                forms.append(f"if ({self.condition(counters)}) continue;")
        return self.dice.choice(forms)

    def irregular_statements(self, place: str, value: str, counters: list[str]) -> list[str]:
        """What no directive could be checked against: pointers, records and jumps."""
        scalar = self.dice.choice(SCALARS)
        test = self.condition(counters)
        row, column = self.subscript(counters), self.subscript(counters)
        label = f"skip{self.dice.randrange(10**9)}"
        forms = [
            f"p = {self.dice.choice('ab')}[{row}]; p[{column}] += {value};",
            f"p = {test} ? x : y; {place} += p[{column}];",
            f"p = &{place}; *p++ += 1; p[-1] ^= {value};",
            f"p = &{scalar}; *p = {value}; {place} += {scalar};",
            f"pair.low = {value}; pair.high = 3; {place} += weigh(pair);",
            f"work[{test} ? 1 : 0] = {value}; {place} += work[0];",
            f"{scalar} = {value}; while ({scalar} % 4) {scalar}++; {place} += {scalar};",
            f"{scalar} = first_odd(in[{row}], {column}); {place} += {scalar};",
            f"if ({test}) goto {label}; {place} += {value}; {label}: ;",
            f"switch (({value}) % 3) {{ case 0: {scalar} = 5; case 1: {place} += {scalar}; }}",
        ]
        if self.chance(self.wildness):
            forms = [f"if (({value}) % 61 == 0) {'break' if counters else 'return s'};"]
            forms.append(f"if (({value}) % 251 == 0) return t;")
        return forms

    def steering(self) -> tuple[str, str]:
        """What opens and closes a statement that the host must steer."""
        cell = self.any_element(MATRICES + VECTORS, [])
        return self.dice.choice(
            [
                (f"if ({cell} & 1) {{", "}"),
                (f"for (int step = 0; step < (int)({cell} % 3); step++) {{", "if (step) break; }"),
                ("{ int step = 0; do {", f"}} while (++step < 3 && {cell} % 2); }}"),
                (f"switch ({cell} % 3) {{ case 0: s++; case 1: {{", "} break; default: t = s; }"),
                ("for (int step = 0; step < 2; step++) {", f"t += {cell}; }}"),
            ]
        )

    def header(self, counter: str, outer: list[str]) -> str:
        low = self.dice.choice([str(MARGIN), str(MARGIN + 1)])
        high = self.dice.choice(["n", "m", "n - 1", "20", "7"])
        if outer and self.chance(0.15):
            if self.chance(0.5):
                low = self.dice.choice(outer)
            else:
                high = self.dice.choice(outer)
        step = self.dice.choice([1, 1, 1, 1, 2, 3])
        declared = self.dice.choice(["", "int "]) + counter
        if not self.has_directives and self.chance(0.3):
            declared = self.dice.choice(["long ", "unsigned ", "size_t ", "short "]) + counter
        if self.chance(0.15):
            return f"for ({declared} = {high}; {counter} >= {low}; {counter} -= {step})"
        return f"for ({declared} = {low}; {counter} < {high}; {counter} += {step})"

    def loop(self, outer: list[str]) -> Loop:
        counter = "ijk"[len(outer)]
        counters = [*outer, counter]
        loop = Loop(counter, self.header(counter, outer))
        if len(counters) == 3 or self.chance(0.25 * len(counters)):
            loop.body = [self.statement(counters) for _ in range(self.dice.randint(1, 2))]
        elif self.chance(0.25):
            inner = self.loop(counters)
            total = self.dice.choice(SCALARS)
            inner.body = [f"{total} += {self.value([*counters, inner.counter])};"]
            loop.body = [f"{total} = 1;", inner, f"{self.place(counters)} += {total};"]
        else:
            loop.body = [self.loop(counters)]
            while self.chance(0.25):
                extra = self.loop(counters) if self.chance(0.4) else self.statement(counters)
                loop.body.insert(self.dice.randint(0, len(loop.body)), extra)
        return loop

    def directive(self, loop: Loop) -> str:
        chain = loop.chain()
        some = self.dice.sample(chain, self.dice.randint(1, len(chain)))
        factors = ", ".join(f"{name}:{self.dice.randint(2, 4)}" for name in some[:2])
        options = "".join(
            option for option in [", jam", ", split", ", guarded"] if self.chance(0.4)
        )
        shape = self.dice.choice(["8x4", "5x3", "32x1", "4x4"])
        forms = [
            "parallel",
            f"parallel, reduce(+:{self.dice.choice(SCALARS)})",
            "noParallel",
            f"gridify({', '.join(some)}), blocksize {shape}",
            f"grid blocksize {shape}",
            f"unroll {factors}{options}",
            f"unroll {self.dice.randint(2, 5)}{options}",
            f"tile {factors}",
            f"cache({self.dice.choice(['in', 'in, v', 'in, b'])})",
        ]
        if len(some) > 1:
            forms += [f"permute {', '.join(some)}"] * 2
            forms += [f"collapse({len(some)})", f"gridify({'*'.join(some)})"]
        return self.dice.choice(forms)

    def lines(self, item: Loop | str, indent: str) -> list[str]:
        if isinstance(item, str):
            return [indent + item]
        count = self.dice.choice([0, 0, 0, 1] if len(indent) > 4 else [0, 1, 1, 2, 3])
        lines = [f"#pragma hmppcg {self.directive(item)}" for _ in range(count)]
        if not self.has_directives:
            lines = []
        lines.append(f"{indent}{item.header} {{")
        for inner in item.body:
            lines += self.lines(inner, indent + "    ")
        return [*lines, indent + "}"]

    def text(self, name: str) -> str:
        lines = [
            f"#pragma hmpp {name} codelet, target=CUDA",
            f"static unsigned {name}({PARAMETERS})",
            "{",
            "    int i = 0, j = 0, k = 0;",
            "    unsigned s = 1, t = 2, work[2] = {3, 4}, *p;",
            "    Pair pair;",
        ]
        for _ in range(self.dice.randint(1, 3)):
            opening, closing = self.steering() if self.chance(0.3) else ("", "")
            item = self.loop([]) if self.chance(0.85) else self.statement([])
            lines += [opening, *self.lines(item, "    "), closing]
        result = self.dice.choice(["0", "0", "0", "s", "s + t", "i + j"])
        return "\n".join([*lines, f"    return {result};", "}"])


def program(seed: int, codelets: int) -> str:
    dice = random.Random(seed)
    parts = [PRELUDE, *(Codelet(dice).text(f"f{number}") for number in range(codelets))]
    parts += [
        "int main(void)\n{",
        "    static const int sizes[][2] = {{41, 23}, {9, 37}, {2, 30}, {20, 20}};",
        "    digest(*in, SIDE * SIDE, 6), digest(v, SIDE, 7), show(-1, 0);",
        "    for (int trial = 0; trial < 4; trial++) {",
        "        int n = sizes[trial][0], m = sizes[trial][1];",
        "        unsigned result;",
    ]
    for number in range(codelets):
        parts += [
            f"#pragma hmpp f{number} callsite",
            f"        result = f{number}(n, m, SIDE, a, b, c, x, y, in, v);",
            f"        show({number}, result);",
        ]
    return "\n".join([*parts, "    }", "}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--codelets", type=int, default=20)
    options = parser.parse_args()
    print(program(options.seed, options.codelets))


if __name__ == "__main__":
    main()
