"""Prints a codelet that is large in one way: large.py SHAPE COUNT."""

import sys
from collections.abc import Callable

EACH = "for (int i = 0; i < n; i++) {\n"


def codelet(body: str, helpers: str = "") -> str:
    return f"{helpers}#pragma hmpp f codelet\nvoid f(int n, int a[n], float x[n]) {{\n{body}\n}}"


def terms(count: int) -> str:
    return codelet(EACH + "x[i] = " + " + ".join(f"x[i] * {k}" for k in range(count)) + ";}")


def integer_terms(count: int) -> str:
    return codelet(EACH + "a[i] = " + " + ".join(f"(a[i] ^ {k})" for k in range(count)) + ";}")


def branches(count: int) -> str:
    arms = [f"if (a[i] == {k}) x[i] = {k};\n" for k in range(count)]
    return codelet(EACH + "else ".join(arms) + "}")


def exits(count: int) -> str:
    lines = [f"if (a[i] == {k}) continue; x[i] += {k};\n" for k in range(count)]
    return codelet(EACH + "".join(lines) + "}")


def loops(count: int) -> str:
    headers = "".join(f"for (int i{k} = 0; i{k} < n; i{k}++)\n" for k in range(count))
    return codelet(f"{headers} a[i0] = a[i0] * 3 + i{count - 1};")


def calls(count: int) -> str:
    helpers = "".join(f"int h{k + 1}(int v) {{ return h{k}(v) + 1; }}\n" for k in range(count))
    return codelet(EACH + f"a[i] = h{count}(i);}}", "int h0(int v) { return v; }\n" + helpers)


def pure_tree(count: int) -> str:
    helpers = "".join(
        f"int h{k + 1}(int v) {{ return h{k}(v) + h{k}(v + 1); }}\n" for k in range(count)
    )
    return codelet(EACH + f"a[h{count}(i)] = 1;}}", "int h0(int v) { return v; }\n" + helpers)


def inlined_tree(count: int) -> str:
    helpers = "".join(f"void h{k + 1}(int *p) {{ h{k}(p); h{k}(p); }}\n" for k in range(count))
    return codelet(EACH + f"h{count}(a + i);}}", "void h0(int *p) { *p += 1; }\n" + helpers)


def value_tree(count: int, leaf: str) -> str:
    helpers = "".join(
        f"int h{k + 1}(int x) {{ int y = h{k}(x); int z = h{k}(y); return z; }}\n"
        for k in range(count)
    )
    return codelet(EACH + f"a[i] = h{count}(i);}}", f"int h0(int x) {{ {leaf} }}\n" + helpers)


def large_local_tree(count: int) -> str:
    return value_tree(count, "int w[100000]; w[x & 7] = x; return w[x & 7];")


def atomic_tree(count: int) -> str:
    return value_tree(count, "\n#pragma hmppcg atomic\nx += 1; return x;")


def definitions(count: int) -> str:
    lines = "".join(f"int d{k + 1} = d{k} / 2 + d{k} % 3;\n" for k in range(count))
    inner = "".join(f"int e{k + 1} = e{k} / 2 + e{k} % 3;\n" for k in range(count))
    loop = f"for (int i = 0; i < d{count}; i++) {{ int e0 = i; {inner} a[i] = a[e{count}] + 1; }}"
    return codelet(f"int d0 = n;\n{lines}{loop}\n{EACH} int e0 = i; {inner} a[i] = e{count}; }}")


def unrolled(count: int) -> str:
    headers = "".join(
        f"#pragma hmppcg unroll 1024\nfor (int k{k} = 0; k{k} < n; k{k}++)\n" for k in range(count)
    )
    return codelet(f"{EACH}{headers} a[i] = a[i] * 3 + 1; }}")


def stacked(count: int) -> str:
    return codelet("#pragma hmppcg unroll 1024\n" * count + EACH + "a[i]++; }")


def tiles(count: int) -> str:
    return codelet("#pragma hmppcg tile 1024\n" * count + EACH + "a[i]++; }")


def written_out(count: int) -> str:
    inner = f"#pragma hmppcg fullunroll\nfor (int k = 0; k < {count}; k++) a[i] = a[i] * 3 + k;"
    return codelet(f"{EACH}{inner} }}")


if __name__ == "__main__":
    shape: Callable[[int], str] = globals()[sys.argv[1]]
    print(shape(int(sys.argv[2])))
