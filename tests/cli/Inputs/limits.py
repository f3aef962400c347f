"""Prints a program in which what the first argument names has the size that the second gives."""

import sys


def kernel(value: str, items: str = "") -> str:
    return f"{items}\n#[kernel]\nfn k(n: u32, out: &mut u32) {{\n    let value = {value};\n    *out = value;\n}}\n"


def variants(count: int) -> str:
    names = [f"V{i}" for i in range(count)]
    arms = "".join(f"{name} => n * {i}, " for i, name in enumerate(names))
    choices = "".join(f"{i} => {name}, " for i, name in enumerate(names))
    return kernel(
        f"f::[match n {{ {choices}_ => V0 }}](n)",
        f"poly fn f[{', '.join(names)}](n: u32) -> u32 {{ polymatch {{ {arms}}} }}",
    )


def impls(depth: int) -> str:
    return kernel(
        f"<{'(' * depth}(){',)' * depth} as Count>::count(n)",
        "trait Count { fn count(n: u32) -> u32; }\n"
        "impl Count for () { fn count(n: u32) -> u32 { n } }\n"
        "impl<T: Count> Count for (T,) { fn count(n: u32) -> u32 { T::count(n) + 1 } }",
    )


def instances(depth: int) -> str:
    """Each instance of `step` needs the next."""
    return kernel(
        "step::<S0>(n)",
        "trait Count { fn count(n: u32) -> u32; }\nfn step<T: Count>(n: u32) -> u32 { T::count(n) + 1 }\n"
        + "".join(
            f"struct S{i}; impl Count for S{i} {{ fn count(n: u32) -> u32 {{ step::<S{i + 1}>(n) }} }}\n"
            for i in range(depth)
        )
        + f"struct S{depth}; impl Count for S{depth} {{ fn count(n: u32) -> u32 {{ n }} }}",
    )


def chain(length: int) -> str:
    """An index goes down a chain of calls."""
    calls = "".join(f"fn f{i + 1}(s: &[u32], at: usize) -> u32 {{ f{i}(s, at) + 1 }}\n" for i in range(length))
    first = "fn f0(s: &[u32], at: usize) -> u32 { s[at] }\n"
    return (
        f"{first}{calls}#[kernel] fn k(space: &Space, s: &[u32], out: &mut u32) {{ *out = f{length}(s, space.x()); }}"
    )


def closures(count: int) -> str:
    """Each captures the one before it."""
    rest = "".join(f"let f{i + 1} = |x: u32| f{i}(x) + 1; " for i in range(count - 1))
    return kernel(f"{{ let f0 = |x: u32| x + 1; {rest}f{count - 1}(n) }}")


def fields(depth: int) -> str:
    structs = "".join(f"pub struct S{i + 1}(pub S{i});\n" for i in range(depth))
    return f"type S0 = u32;\n{structs}#[kernel] fn k(_: &S{depth}) {{}}"


def jumps(count: int) -> str:
    """Each jump leaves the scope of all the borrowed variables before it."""
    steps = "".join(f"let a = x + {i}; if *&a == n {{ continue; }} x ^= a; " for i in range(count))
    return kernel(f"{{ let mut x = n; for _ in 0..n {{ {steps}}} x }}")


PROGRAMS = {
    "aliases": lambda n: kernel("n as T0", "".join(f"type T{i} = T{i + 1};" for i in range(n)) + f"type T{n} = u32;"),
    "alternatives": lambda n: kernel(f"match n {{ {' | '.join(map(str, range(n)))} => 1, _ => 2 }}"),
    "bars": lambda n: kernel(" | ".join(["n"] * n)),
    "branches": lambda n: kernel("".join(f"if n == {i} {{ {i} }} else " for i in range(n - 1)) + "{ 0 }"),
    "bytes": lambda n: (kernel("n") + "// ").ljust(n, "x"),
    "calls": lambda n: kernel("n" + ".wrapping_mul(3)" * (n - 1)),
    "chain": chain,
    "closures": closures,
    "copies": lambda n: kernel(f"{{ let mut x = n; #[unroll] for i in 0..{n} {{ x ^= x * i; }} x }}"),
    "fields": fields,
    "hashes": lambda n: kernel("r" + "#" * n + ('"' + "#" * 1000) * 1000),
    "impls": impls,
    "instances": instances,
    "jumps": jumps,
    "locals": lambda n: kernel(
        "f(n)", f"fn f(n: u32) -> u32 {{ let mut a = [0u8; {n}]; a[n as usize] = 1; a[7] as u32 }}"
    ),
    "nesting": lambda n: kernel("{ " * n + "n" + " }" * n),
    "products": lambda n: kernel(" + ".join(["n * 3"] * n)),
    "raw_strings": lambda n: kernel('r#"a" ' * n),
    "statements": lambda n: kernel("{" + "n;" * n + "n}"),
    "steps": lambda n: kernel("n + C", f"const C: u32 = {{ let mut i = 0; while i < {n} {{ i += 1; }} i }};"),
    "terms": lambda n: kernel(" + ".join(["n"] * n)),
    "variants": variants,
}

sys.stdout.write(PROGRAMS[sys.argv[1]](int(sys.argv[2])))
