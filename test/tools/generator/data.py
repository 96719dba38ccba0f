"""Elements and arrays, in the forms in which old programs hold them."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from .dice import Dice
from .values import DOUBLE, FLOAT, SCALARS, SHORT, UNSIGNED, UNSIGNED_CHAR, Kind, Place, Scalar


@dataclass(frozen=True)
class Element:
    name: str
    parts: tuple[Place, ...]
    """The numbers in it, with `{}` for the element."""
    definition: str = ""

    @property
    def is_complex(self) -> bool:
        return "_Complex" in self.name

    def part(self, dice: Dice, text: str) -> Place:
        part = dice.choice(self.parts)
        return Place(part.text.format(text), part.type, part.is_addressable)

    def numbers(self, text: str) -> list[str]:
        return [part.text.format(text) for part in self.parts]

    def visit(self, place: str, count: str) -> str:
        """Adds some elements to the digest, and gives them new values."""
        steps = "\n".join(f"VISIT({number});" for number in self.numbers("cell[e]"))
        return f"{self.name} *cell = {place};\nfor (int e = 0; e < {count}; e++) {{\n{steps}\n}}"


def scalar_element(scalar: Scalar) -> Element:
    return Element(scalar.name, (Place("{}", scalar),))


def complex_element(dice: Dice) -> Element:
    part = dice.pick(FLOAT, DOUBLE)
    parts = (Place(f"{word} {{}}", part, False) for word in ("__real__", "__imag__"))
    return Element(f"{part.name} _Complex", tuple(parts))


def record_element(dice: Dice) -> Element:
    members: list[str] = []
    parts: list[Place] = []
    for name in "efgh"[: dice.randint(2, 4)]:
        form = dice.weighted({"scalar": 4, "bits": 3, "array": 1, "union": 1})
        scalar = dice.choice(SCALARS)
        if form == "scalar":
            members.append(f"{scalar.name} {name};")
            parts.append(Place(f"{{}}.{name}", scalar))
        elif form == "bits":
            width = dice.randint(2, 19)
            field = Scalar("int", Kind.INT, 2**width)
            members.append(f"{dice.pick('unsigned', 'signed int')} {name} : {width};")
            parts.append(Place(f"{{}}.{name}", field, False))
        elif form == "array":
            members.append(f"{scalar.name} {name}[2];")
            parts += [Place(f"{{}}.{name}[{index}]", scalar) for index in range(2)]
        else:
            members.append(f"union {{ unsigned word; short half[2]; unsigned char low; }} {name};")
            views = {"word": UNSIGNED, "half[1]": SHORT, "low": UNSIGNED_CHAR}
            parts += [Place(f"{{}}.{name}.{view}", kind, False) for view, kind in views.items()]
    definition = f"struct cell@ {{ {' '.join(members)} }}"
    if dice.chance(0.1):
        definition += " __attribute__((packed))"
        parts = [replace(part, is_addressable=False) for part in parts]
    return Element("struct cell@", tuple(parts), f"{definition};")


class Layout(Enum):
    FIXED = auto()
    VARIABLE = auto()
    FLAT = auto()
    SIZED_POINTER = auto()
    BARE_POINTER = auto()
    ROW_TABLE = auto()
    MEMBER = auto()
    FILE_ARRAY = auto()
    FILE_POINTER = auto()
    LOCAL = auto()


@dataclass(frozen=True)
class Array:
    """SIDE elements, or SIDE rows of them. The parameter `w` equals SIDE."""

    stem: str
    element: Element
    rank: int
    layout: Layout
    is_input: bool = False

    @property
    def is_at_file_scope(self) -> bool:
        return self.layout in (Layout.FILE_ARRAY, Layout.FILE_POINTER)

    @property
    def is_parameter(self) -> bool:
        return not self.is_at_file_scope and self.layout not in (Layout.MEMBER, Layout.LOCAL)

    @property
    def has_rows(self) -> bool:
        return self.layout in (
            Layout.FIXED,
            Layout.VARIABLE,
            Layout.ROW_TABLE,
            Layout.FILE_ARRAY,
            Layout.LOCAL,
        )

    @property
    def name(self) -> str:
        if self.layout == Layout.MEMBER:
            return f"grid->{self.stem}"
        return f"{self.stem}@" if self.is_at_file_scope else self.stem

    @property
    def count(self) -> str:
        return " * ".join(["SIDE"] * self.rank)

    @property
    def start(self) -> str:
        return f"{self.name}[1]" if self.layout == Layout.ROW_TABLE else self.name

    def at(self, row: str, column: str) -> str:
        if self.rank == 1:
            return f"{self.name}[{column}]"
        if self.has_rows:
            return f"{self.name}[{row}][{column}]"
        pitch = "w" if self.layout == Layout.FLAT else "SIDE"
        return f"{self.name}[({row}) * {pitch} + {column}]"

    def declaration(self) -> str:
        name = self.stem if self.layout == Layout.MEMBER else self.name
        if self.layout == Layout.ROW_TABLE:
            return f"{self.element.name} **{name}"
        declarator = {
            Layout.FIXED: name + "[SIDE]" * self.rank,
            Layout.FILE_ARRAY: name + "[SIDE]" * self.rank,
            Layout.VARIABLE: name + "[w]" * self.rank,
            Layout.FLAT: f"{name}[{self.count}]",
            Layout.LOCAL: name + "[w]" * self.rank,
        }.get(self.layout, f"*{name}")
        is_constant = self.is_input and self.layout != Layout.FILE_ARRAY
        return f"{'const ' * is_constant}{self.element.name} {declarator}"

    def clause(self) -> str:
        if self.layout == Layout.ROW_TABLE:
            return f", args[{self.name}].size={{w, w}}"
        if self.layout in (Layout.SIZED_POINTER, Layout.MEMBER):
            return f", args[{self.name}].size={{{self.count}}}"
        return ""
