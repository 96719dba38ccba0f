"""A program in the manner of old code: one codelet or region, its data, and its calls."""

import re

from .data import Array, Element, Layout, complex_element, record_element, scalar_element
from .dice import Dice
from .idioms import Idioms
from .scope import Regime, Scope, World
from .statements import block
from .values import BOOL, DOUBLE, ENUM, FLOAT, INT, SCALARS, UNSIGNED, Place

RESERVED_NAMES = [
    "new",
    "class",
    "this",
    "template",
    "threadIdx",
    "blockDim",
    "min",
    "float4",
    "or",
]
LAYOUTS = {
    Layout.FIXED: 5,
    Layout.VARIABLE: 4,
    Layout.FLAT: 2,
    Layout.SIZED_POINTER: 2,
    Layout.ROW_TABLE: 0.7,
    Layout.MEMBER: 0.7,
    Layout.FILE_ARRAY: 1.5,
}


class LegacyProgram:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.regimes = [
            dice.weighted({Regime.AFFINE: 5, Regime.INDEPENDENT: 2, Regime.FREE: 3})
            for _ in range(dice.pick(1, 1, 2, 2, 3))
        ]
        self.is_region = dice.chance(0.12)
        self.spare_names = dice.sample(RESERVED_NAMES, len(RESERVED_NAMES))
        self.elements = self.choose_elements()
        self.world = self.make_world()
        self.counter_type = dice.weighted({"int": 12, "long": 2, "unsigned": 1, "size_t": 1})
        self.asserts_independence = Regime.INDEPENDENT in self.regimes
        body = "\n".join(self.section(regime) for regime in self.regimes)
        self.body = self.with_local_arrays(body)
        everything = [*self.world.inputs, *self.world.outputs, self.world.histogram]
        self.arrays = [array for array in everything if self.mentions(self.body, array)]

    @staticmethod
    def mentions(code: str, array: Array) -> bool:
        return bool(re.search(rf"(?<![\w>]){array.name}(?![\w:])", code))

    def choose_elements(self) -> list[Element]:
        """Few, so that arrays can be copied to each other and can overlap."""
        usual = [UNSIGNED, UNSIGNED, INT, FLOAT, DOUBLE]
        elements = [scalar_element(self.dice.choice(choices)) for choices in (usual, SCALARS)]
        if self.dice.chance(0.3):
            elements.append(record_element(self.dice))
        elif self.dice.chance(0.1):
            elements.append(complex_element(self.dice))
        return elements

    def array(self, stem: str, rank: int, is_input: bool = False) -> Array:
        layouts = dict(LAYOUTS)
        if set(self.regimes) == {Regime.AFFINE}:
            # These need a footprint.
            layouts |= {Layout.BARE_POINTER: 2, Layout.FILE_POINTER: 0.5}
        if rank == 1:
            del layouts[Layout.ROW_TABLE]
        layouts[Layout.LOCAL] = 2 * (stem in ("y", "b"))
        if self.dice.chance(0.03):
            stem = self.spare_names.pop()
        return Array(
            stem, self.dice.choice(self.elements), rank, self.dice.weighted(layouts), is_input
        )

    def make_world(self) -> World:
        dice = self.dice
        operator = dice.pick("+", "+", "+", "*", "min", "max", "&", "|", "^", "&&", "||")
        # A _Bool saturates, so its sums depend on their order.
        totals = [scalar for scalar in SCALARS if scalar != BOOL or operator not in ("+", "*")]
        if operator in ("*", "&", "|", "^"):
            totals = [scalar for scalar in totals if scalar.wraps]
        bins = scalar_element(
            dice.choice([scalar for scalar in SCALARS if scalar not in (BOOL, ENUM)])
        )
        return World(
            dice,
            inputs=[self.array("in", 2, True), self.array("v", 1, True)],
            outputs=[self.array(*each) for each in (("a", 2), ("b", 2), ("x", 1), ("y", 1))],
            scalars=[
                Place("s", dice.choice(SCALARS)),
                Place(dice.pick("t", "t", "t", "last@"), dice.pick(UNSIGNED, INT, DOUBLE)),
            ],
            total=Place("total", dice.choice(totals)),
            operator=operator,
            histogram=Array("bins", bins, 1, Layout.FIXED),
            wildness=dice.pick(0.0, 0.1, 0.1, 0.3),
            may_return=not self.is_region,
        )

    def section(self, regime: Regime) -> str:
        idioms = Idioms(self.world, self.counter_type)
        forms = {
            Regime.AFFINE: {idioms.nest: 8, idioms.fused_pair: 1},
            Regime.INDEPENDENT: {
                idioms.nest: 6,
                idioms.mapped_stencil: 1,
                idioms.cached_product: 1,
                idioms.histogram: 1,
                idioms.shared_buffer: 0.5,
            },
            Regime.FREE: {
                idioms.nest: 8,
                idioms.statement: 1,
                idioms.stream: 1,
                idioms.helper_nest: 1,
                idioms.swapped_buffers: 0.7,
                idioms.best_place: 0.7,
            },
        }[regime]
        scope = Scope(regime, is_transposed=self.dice.chance(0.3))
        if self.dice.chance(0.2):
            return idioms.steered(scope, str(self.dice.weighted(forms)(scope.repeated(3))))
        return str(self.dice.weighted(forms)(scope))

    def with_local_arrays(self, body: str) -> str:
        """Fills them before `body`, and folds them into the result after it."""
        for array in self.world.outputs:
            if array.layout != Layout.LOCAL or not self.mentions(body, array):
                continue
            loops = (
                "for (int r = 0; r < w; r++) " * (array.rank == 2) + "for (int e = 0; e < w; e++)"
            )
            cells = array.element.numbers(array.at("r", "e"))
            fill = block(*(f"{cell} = e;" for cell in cells))
            fold = block(*(f"folded += (e + 1ul) * (long){cell};" for cell in cells))
            body = f"{array.declaration()};\n{loops} {fill}\n{body}\n{loops} {fold}"
        return body

    def members(self) -> list[Array]:
        return [array for array in self.arrays if array.layout == Layout.MEMBER]

    def parameters(self) -> dict[str, str]:
        """The declaration of each, by its name."""
        parameters = {name: f"int {name}" for name in "nmqw"}
        if "size.rows" in self.body:
            parameters["size"] = "struct size size"
        if "*length" in self.body:
            parameters["length"] = "const int *length"
        parameters |= {each.name: each.declaration() for each in self.arrays if each.is_parameter}
        return parameters | ({"grid": "struct grid@ *grid"} if self.members() else {})

    def file_scope(self) -> list[str]:
        lines = [element.definition for element in self.elements]
        if members := self.members():
            declarations = " ".join(f"{array.declaration()};" for array in members)
            lines.append(f"struct grid@ {{ char tag; {declarations} }};")
        lines += [f"static {each.declaration()};" for each in self.arrays if each.is_at_file_scope]
        lines += [
            f"static {each.type.name} {each};" for each in self.world.scalars if "@" in each.text
        ]
        return lines + self.world.helpers

    def function(self) -> list[str]:
        world, parameters = self.world, self.parameters()
        # A region's arguments are only what its code uses.
        code = re.sub("#pragma.*", "", self.body)
        sized = [each for each in self.arrays if not self.is_region or self.mentions(code, each)]
        clauses = "target=CUDA" + "".join(array.clause() for array in sized)
        head = [f"static unsigned long f@({', '.join(parameters.values())})"]
        if self.dice.chance(0.05):
            head = [f"static unsigned long f@({', '.join(parameters)})"]
            head += [f"{declaration};" for declaration in parameters.values()]
        live = [each for each in (*world.scalars, "work[1]") if self.dice.chance(0.25)]
        live += ["i", "j", "k"] * self.dice.chance(0.15)
        result = "folded"
        for variable in [world.total, *live]:
            result = f"({result} * 31 + (long){variable})"
        start = {"&": "-1", "min": "90", "||": "0"}.get(world.operator, "3")
        variables = [
            f"{self.counter_type} i = 0, j = 0, k = 0;",
            *(f"{each.type.name} {each} = 2;" for each in world.scalars if "@" not in each.text),
            f"{world.total.type.name} {world.total} = {start};",
            "unsigned work[3] = {3, 4, 5};",
            "unsigned long folded = 0;",
        ]
        if self.is_region:
            region = [f"#pragma hmpp f@ region, {clauses}", block(self.body)]
            return [*head, block(*variables, *region, f"return {result};")]
        # No jump may enter the scope of a local array of run-time size.
        body = [block(self.body), "finish:"] if "goto finish" in self.body else [self.body]
        return [
            f"#pragma hmpp f@ codelet, {clauses}",
            *head,
            block(*variables, *body, f"return {result};"),
        ]

    def overlaps(self) -> dict[str, str]:
        """For some parameter, the memory of another to pass in its place."""
        arrays = [
            each for each in self.arrays if each.is_parameter or each.layout == Layout.FILE_ARRAY
        ]
        pairs = [
            (inner, outer)
            for inner in arrays
            for outer in arrays
            if inner != outer and inner.is_parameter and inner.element == outer.element
            if inner.rank <= outer.rank
        ]
        if not pairs or self.asserts_independence or self.dice.chance(0.7):
            return {}
        inner, outer = self.dice.choice(pairs)
        offset = self.dice.pick(0, 1, 200) if inner.rank < outer.rank else 0
        return {inner.stem: f"({outer.element.name} *){outer.stem}_memory + {offset}"}

    def caller(self) -> list[str]:
        arrays = [array for array in self.arrays if array.layout != Layout.LOCAL]
        overlaps = self.overlaps()
        setup, visits, ending = [], [], []
        for array in arrays:
            memory = f"{array.stem}_memory"
            if array.layout == Layout.FILE_ARRAY:
                setup.append(f"void *{memory} = {array.name};")
            else:
                setup.append(
                    f"void *{memory} = calloc({array.count}, sizeof({array.element.name}));"
                )
                ending.append(f"free({memory});")
            visits.append(block(array.element.visit(memory, array.count)))
        if self.members():
            setup.append("struct grid@ whole = {'g'}, *grid = &whole;")
        for array in arrays:
            memory = f"{array.stem}_memory"
            if array.stem in overlaps:
                memory = f"(void *)(trial == 1 ? {overlaps[array.stem]} : {memory})"
            if array.layout == Layout.ROW_TABLE:
                row = self.dice.pick("e", "(SIDE - 1 - e)", "e * 5 % SIDE")
                setup.append(f"{array.element.name} *{array.name}[SIDE];")
                setup.append(
                    f"for (int e = 0; e < SIDE; e++) {array.name}[e] = "
                    f"({array.element.name} *){memory} + {row} * SIDE;"
                )
            elif array.layout != Layout.FILE_ARRAY:
                setup.append(f"{'void *' * array.is_parameter}{array.name} = {memory};")
        visits += [f"VISIT({scalar});" for scalar in self.world.scalars if "@" in scalar.text]
        call = [f"result = f@({', '.join(self.parameters())});"]
        if not self.is_region:
            call.insert(0, "#pragma hmpp f@ callsite")
        show = 'printf("f@ %d %d %d: %lu %lu\\n", n, m, q, result, digest);'
        rounds = block(*visits, "if (round == 1) break;", "digest = 0;", *call)
        return [
            "static void call@(int trial, int n, int m, int q)",
            block(
                "int w = SIDE, *length = &m;",
                "struct size size = {'s', n};",
                "unsigned long result;",
                *setup,
                f"for (int round = 0;; round++) {rounds}",
                show,
                *ending,
            ),
        ]

    def text(self) -> str:
        dice = self.dice
        sizes = [
            (dice.randint(33, 42), dice.randint(17, 42)),
            (dice.randint(6, 20), dice.randint(6, 40)),
            dice.pick((2, 30), (19, 1), (20, 20), (5, 5)),
        ]
        steps = dice.sample(range(3), 3)
        calls = (f"call@({trial}, {n}, {m}, {steps[trial]});" for trial, (n, m) in enumerate(sizes))
        lines = [
            *self.file_scope(),
            *self.function(),
            *self.caller(),
            "static void run@(void)",
            block(*calls),
        ]
        return "\n".join(filter(None, lines))
