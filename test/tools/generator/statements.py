"""The statements within loops."""

from .expressions import Expressions
from .scope import MARGIN, Regime, Scope, local
from .values import BOOL, INT, SCALARS, UNSIGNED, Kind, Place, Value, combine, constant


class Statements(Expressions):
    def statement(self, scope: Scope, depth: int = 2) -> str:
        forms = {
            self.store: 10,
            self.terse_store: 1.5,
            self.through_temporary: 2,
            self.through_local_array: 1,
            self.through_helper: 1,
            self.whole_element: 1,
            self.reduction: 1.5,
        }
        if scope.regime != Regime.INDEPENDENT:
            forms[self.scalar_update] = 1 + 10 * self.world.wildness
        if scope.regime != Regime.AFFINE:
            forms |= {self.through_pointer: 1.5, self.settling_loop: 1, self.search: 0.7}
        if scope.regime == Regime.FREE:
            forms |= {self.count: 0.7, self.row_walk: 0.5, self.exit: 5 * self.world.wildness}
        if depth > 0 and self.dice.chance(0.25):
            return self.branch(scope, depth - 1)
        return self.dice.weighted(forms)(scope)

    def update(self, place: Place, value: Value, scope: Scope) -> str:
        """Changes a place in a way that rests on what it held."""
        if self.dice.chance(0.3):
            return place.assign(combine(combine(place.read(), "*", constant(3)), "+", value))
        if place.type.wraps:
            operator = self.dice.pick("+=", "+=", "+=", "-=", "^=", "|=", "*=")
            return f"{place} {operator} {value.wrapping()};"
        return self.addition(place, value, scope, self.dice.pick("+=", "+=", "-="))

    def addition(self, place: Place, value: Value, scope: Scope, operator: str = "+=") -> str:
        if place.type.wraps:
            return f"{place} {operator} {value.wrapping()};"
        return f"{place} {operator} {value.within(self.world.addend_limit(scope.repeats))};"

    def store(self, scope: Scope) -> str:
        place, value = self.place(scope), self.value(scope)
        return place.assign(value) if self.dice.chance(0.35) else self.update(place, value, scope)

    def terse_store(self, scope: Scope) -> str:
        """Steps, and assignments within expressions."""
        place, value = self.place(scope), self.value(scope, 1)
        declaration, old = local(self.world, place.type)
        forms = [
            f"{place} = {old} = {place.type.fit(value)};",
            f"{old} = {place.type.fit(value)}, {place} = {old};",
            f"{place} = ({{ {old} = {place.type.fit(value)}; {old}; }});",
        ]
        if not place.type.kind.is_floating:
            forms += [f"{place} {self.dice.pick('>>= 1', '/= 3', '%= 7', '&= 0x35')};"]
        if place.type.wraps or self.world.addend_limit(scope.repeats) > 0:
            step = self.dice.pick(f"({place})++", f"({place})--", f"++{place}", f"--{place}")
            forms += [f"{step};", f"{old} = {step};\n{self.use(old.read(), scope)}"]
        return block(declaration, self.dice.choice(forms))

    def temporary(self, scope: Scope) -> tuple[str, Place]:
        if scope.regime != Regime.INDEPENDENT and self.dice.chance(0.6):
            return "", self.dice.choice(self.world.scalars)
        return local(self.world, self.dice.choice(SCALARS))

    def use(self, value: Value, scope: Scope) -> str:
        return self.update(self.place(scope), value, scope)

    def through_temporary(self, scope: Scope) -> str:
        declaration, scalar = self.temporary(scope)
        lines = [declaration, scalar.assign(self.value(scope))]
        if self.dice.chance(0.3):
            lines.append(f"if {self.condition(scope)} {scalar.assign(self.value(scope, 1))}")
        lines.append(self.use(scalar.read(), scope))
        return block(*lines) if declaration else "\n".join(lines)

    def through_local_array(self, scope: Scope) -> str:
        name, declaration, length = "work", "", "3"
        scalar = UNSIGNED
        if scope.regime == Regime.INDEPENDENT or self.dice.chance(0.5):
            name, scalar = self.world.fresh("part"), self.dice.choice(SCALARS)
            length = self.dice.pick("3", "3", "q + 2")
            declaration = f"{scalar.name} {name}[{length}];"
        elif scope.regime == Regime.FREE and self.world.strays():
            cell = Place(f"work[{self.condition(scope)} ? 1 : 0]", scalar)
            first = Place("work[0]", scalar).read()
            return block(cell.assign(self.value(scope)), self.use(first, scope))
        value = combine(self.value(scope, 1), "+", Value("e", Kind.INT, 4))
        ends = [Place(f"{name}[{index}]", scalar).read() for index in ("0", f"{length} - 1")]
        return block(
            declaration,
            f"for (int e = 0; e < {length}; e++) {Place(f'{name}[e]', scalar).assign(value)}",
            self.use(combine(ends[0], "*", ends[1]), scope),
        )

    def through_helper(self, scope: Scope) -> str:
        place = self.place(scope)
        if not place.is_addressable:
            return self.update(place, self.value(scope), scope)
        name, scalar = self.world.fresh("change") + "@", self.dice.choice(SCALARS)
        body = self.update(Place("*to", place.type), Place("by", scalar).read(), scope)
        self.world.helpers.append(
            f"static void {name}({place.type.name} *to, {scalar.name} by)\n{block(body)}"
        )
        return f"{name}(&{place}, {scalar.fit(self.value(scope))});"

    def whole_element(self, scope: Scope) -> str:
        """Copies a struct or a complex number, or computes with the latter."""
        array, cell = self.target(scope)
        element, copy = array.element, self.world.fresh("copy")
        sources = [each for each in self.world.inputs if each.element == element]
        source = self.any_cell(self.dice.choice(sources), scope) if sources else cell
        if element.is_complex and self.dice.chance(0.5):
            parts = [self.value(scope, 1).within(20) for _ in range(4)]
            return "{} = ({} + {} * I) * ({} - {} * I);".format(cell, *parts)
        if element.is_complex:
            return f"{cell} = {self.dice.pick('-', 'conj', 'I * ')}({source});"
        change = self.update(element.part(self.dice, copy), self.value(scope), scope)
        stores = [f"{cell} = {copy};"]
        if scope.regime != Regime.AFFINE:
            stores += [f"memcpy(&{cell}, &{copy}, sizeof {copy});"]
            stores += [f"memset(&{cell}, 0, sizeof {copy});"]
        return block(f"{element.name} {copy} = {source};", change, self.dice.choice(stores))

    def reduction(self, scope: Scope) -> str:
        total, operator = self.world.total, self.world.operator
        value = self.value(scope.under_data_condition() if operator in ("&&", "||") else scope)
        if operator in ("&&", "||"):
            rare = f"({value.within(400)} {'!=' if operator == '&&' else '=='} 7)"
            return f"{total} = {total} {operator} {rare};"
        if operator in ("min", "max"):
            declaration, term = local(self.world, total.type)
            test = f"{term} {'<' if operator == 'min' else '>'} {total}"
            step = f"{total} = {test} ? {term} : {total};"
            if scope.regime != Regime.AFFINE and self.dice.chance(0.5):
                step = f"if ({test}) {total} = {term};"
            return block(declaration, term.assign(value), step)
        if total.type == BOOL:
            return f"{total} {operator}= {value.whole()} & 1;"
        if operator == "+":
            return self.addition(total, value, scope)
        return f"{total} {operator}= {value.wrapping()}{' | 1' * (operator == '*')};"

    def scalar_update(self, scope: Scope) -> str:
        scalar, value = self.dice.choice(self.world.scalars), self.value(scope)
        return scalar.assign(value) if self.dice.chance(0.5) else self.update(scalar, value, scope)

    def count(self, scope: Scope) -> str:
        """Adds to a bin that the data choose."""
        histogram = self.world.histogram
        cell = histogram.at("", f"(unsigned){self.value(scope, 1).whole()} % SIDE")
        return self.addition(histogram.element.part(self.dice, cell), self.value(scope, 1), scope)

    def through_pointer(self, scope: Scope) -> str:
        place, name = self.place(scope), self.world.fresh("p")
        if scope.regime == Regime.FREE and self.dice.chance(0.3):
            place = self.dice.choice(self.world.scalars)
        if not place.is_addressable:
            return self.update(place, self.value(scope), scope)
        declaration, other = local(self.world, place.type)
        start = self.dice.pick(f"&{place}", f"{self.condition(scope)} ? &{place} : &{other}")
        return block(
            declaration,
            f"{other} = 1;",
            f"{place.type.name} *{name} = {start};",
            self.update(Place(f"*{name}", place.type), self.value(scope), scope),
            f"{name}++;",
            self.use(Place(f"{name}[-1]", place.type).read(), scope),
        )

    def row_walk(self, scope: Scope) -> str:
        """Steps a pointer along a few elements of a row."""
        array, name = self.dice.choice(self.world.outputs), self.world.fresh("p")
        start = f"&{array.at(self.subscript(scope), str(MARGIN))}"
        place = array.element.part(self.dice, f"(*{name})")
        step = self.update(place, self.value(scope, 1), scope.repeated(6))
        header = self.dice.pick(
            f"for (; {name} < end; {name}++)",
            f"for (; {name} != end; ++{name})",
            f"for (int left = q + 3; left--; {name} += 2)",
        )
        return block(
            f"{array.element.name} *{name} = {start}, *end = {name} + q + 3;", header, step
        )

    def settling_loop(self, scope: Scope) -> str:
        """A loop whose length the data decide."""
        declaration, steps = local(self.world, UNSIGNED)
        label = self.world.fresh("again")
        loop = self.dice.pick(
            f"while ({steps} % 4) {steps}++;",
            f"do {steps} /= 3; while ({steps} > 20);",
            f"for (;; {steps} += 3) {{ if ({steps} & 1) continue; if ({steps} % 4 == 0) break; }}",
            f"{label}: if ({steps} > 9) {{ {steps} >>= 2; goto {label}; }}",
        )
        return block(
            declaration, steps.assign(self.value(scope)), loop, self.use(steps.read(), scope)
        )

    def search(self, scope: Scope) -> str:
        """A helper that returns from within its loop."""
        array, name = self.dice.choice(self.world.inputs), self.world.fresh("find") + "@"
        found = array.element.part(self.dice, "(*row)").read().whole()
        self.world.helpers.append(
            f"static int {name}(const {array.element.name} *row, int count)\n"
            + block(
                f"for (int e = 0; e < count; e++, row++) if ({found} % 3 == 1) return e;",
                "return -1;",
            )
        )
        call = f"{name}(&{array.at(self.subscript(scope), '0')}, {self.subscript(scope)})"
        return self.use(Place(call, INT).read(), scope)

    def exit(self, scope: Scope) -> str:
        jumps = ["return 77;", "goto finish;"] * self.world.may_return
        jumps += ["break;"] * 2 * bool(scope.counters)
        if not jumps:
            return self.store(scope)
        return f"if ({self.value(scope).within(100)} == 1) {self.dice.choice(jumps)}"

    def branch(self, scope: Scope, depth: int) -> str:
        forms = {"if": 4, "else": 2, "continue": scope.may_continue}
        if scope.regime != Regime.AFFINE:
            forms |= {"goto": 1.5, "switch": 1.5}
        form, test = self.dice.weighted(forms), self.condition(scope)
        if form == "continue":
            return f"if {test} continue;"
        first = block(self.statement(scope, depth))
        if form == "if":
            return f"if {test} {first}"
        if form == "goto":
            label = self.world.fresh("skip")
            return f"if {test} goto {label};\n{first}\n{label}: ;"
        second = block(self.statement(scope, depth))
        if form == "else":
            return f"if {test} {first} else {second}"
        selector = self.value(scope, 1).within(3).whole()
        ending = self.dice.pick("break;", "")
        return f"switch ({selector}) " + block(
            f"case 0: {first}", ending, f"default: {second}", "case 2: case -1: break;"
        )


def block(*lines: str) -> str:
    return "\n".join(["{", *filter(None, lines), "}"])
