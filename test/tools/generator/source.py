"""Turns seeds into a C file."""

import re
from collections.abc import Iterable

from .dice import Dice
from .legacy import LegacyProgram
from .patterns import PatternProgram
from .scope import SIDE
from .shapes import ShapeProgram

PRELUDE = rf"""#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define SIDE {SIDE}
#define EACH(counter, low, high) for (counter = (low); counter < (high); counter++)
#define RANDOM ((int)((state = state * 1664525 + 1013904223) >> 24))
#define DIGEST(number) digest = digest * 1048583 + (long)(number)
#define VISIT(number) DIGEST(number), number = RANDOM - 100
#define FILL(type, name, count)                             \
    long name##_count = count;                              \
    void *name = malloc((name##_count + 1) * sizeof(type)); \
    for (long at = 0; at < name##_count; at++)              \
        ((type *)name)[at] = RANDOM % 5 - 2
#define ROWS(type, name, rows, columns) \
    type *name##_rows[rows];            \
    for (long at = 0; at < rows; at++)  \
        name##_rows[at] = (type *)name + (rows - 1 - at) * (columns)
#define SHOW(type, name)                       \
    for (long at = 0; at < name##_count; at++) \
        DIGEST(((type *)name)[at]);            \
    printf(" %s %lu", #name, digest);          \
    free(name)
struct size {{ char tag; short rows; }};
enum shade {{ LIGHT, DARK = 7 }};
static const short primes[SIDE] = {{2, 3, 5, 7, 11, 13, 17, 19, 23, [30] = 127, 131, 137}};
static unsigned state;
static unsigned long digest;
"""
MAIN = """/* Runs the programs whose seeds are given, or all. */
int main(int count, char **words)
{
    for (size_t at = 0; at < sizeof programs / sizeof *programs; at++) {
        int is_wanted = count == 1;
        for (int word = 1; word < count; word++)
            is_wanted |= atol(words[word]) == programs[at].seed;
        state = 1;
        if (is_wanted)
            programs[at].run();
    }
    return 0;
}
"""


def indented(text: str) -> str:
    lines = []
    depth = 0
    for line in filter(None, text.splitlines()):
        lines.append(line if line[0] == "#" else "    " * (depth - (line[0] == "}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines)


def program(seed: int) -> str:
    """Defines `run_SEED`. The generators write `@` where a name must be unique in the file."""
    dice = Dice(seed)
    family = ShapeProgram if dice.chance(0.15) else LegacyProgram
    text = (PatternProgram if seed % 7 == 6 else family)(dice).text()
    return f"\n/* Seed {seed} */\n{indented(text.replace('@', f'_{seed}'))}\n"


def source(seeds: Iterable[int]) -> str:
    programs = {seed: program(seed) for seed in seeds}
    table = ", ".join(f"{{{seed}, run_{seed}}}" for seed in programs)
    return "".join(
        [
            PRELUDE,
            *programs.values(),
            "\nstatic const struct { long seed; void (*run)(void); } programs[] =\n",
            f"    {{{table}}};\n",
            MAIN,
        ]
    )


def seeds_by_line(text: str) -> dict[int, int]:
    """The seed that each line of a source belongs to, from the first program on."""
    owners = {}
    seed = None
    for number, line in enumerate(text.splitlines(), 1):
        if mark := re.fullmatch(r"/\* Seed (\d+) \*/", line):
            seed = int(mark[1])
        if seed is not None:
            owners[number] = seed
    return owners


def seed_range(word: str) -> range:
    """`7`, or `0-99` with both ends included."""
    first, _, last = word.partition("-")
    seeds = range(int(first), int(last or first) + 1)
    if not seeds:
        raise ValueError(word)
    return seeds
