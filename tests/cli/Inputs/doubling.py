"""Prints a small program that would take exponential time or room if the compiler were careless."""

import sys

LEVELS = range(1, 40)
LAST = LEVELS[-1]
DERIVE = "#[derive(Clone, Copy, PartialEq, Debug, Default)]"


def kernel(body: str, params: str = "") -> str:
    return f"#[kernel] fn k({params}x: &mut u32) {{ {body} }}"


PROGRAMS = {
    "adapters": [kernel("*x = (0..*x)" + ".map(|v| v + 1).filter(|v| *v > 1).skip(1)" * 10 + ".sum();")],
    "aliases": [
        "type T0<A> = (A, A);",
        *(f"type T{n}<A> = T{n - 1}<T{n - 1}<A>>;" for n in LEVELS),
        f"pub fn f(_: T{LAST}<&u8>) {{}}",
    ],
    "alternatives": [kernel(f"if let [{'0 | 1, ' * 30}] = *a {{ *x = 1; }}", "a: &[u8; 30], ")],
    "bounds": [
        "trait A {}",
        "impl<T> A for T where (T, u8): A, (T, u16): A {}",
        "fn need<T: A>(_: T) {}",
        kernel("need(*x);"),
    ],
    "cases": [
        "#[derive(Clone, Copy, PartialEq)] enum E0 { A, B }",
        *(f"#[derive(Clone, Copy, PartialEq)] enum E{n} {{ A(E{n - 1}), B(E{n - 1}) }}" for n in LEVELS),
        kernel("*x = (*a == b) as u32;", f"a: &E{LAST}, b: E{LAST}, "),
    ],
    "closures": [
        kernel(
            "let c0 = |v: u32| v + 1;"
            + "".join(f"let c{n} = |v: u32| c{n - 1}(c{n - 1}(v));" for n in LEVELS)
            + f"*x = c{LAST}(*x);"
        )
    ],
    "constants": [
        "struct S0; const C0: S0 = S0;",
        *(f"struct S{n}(S{n - 1}, S{n - 1}); const C{n}: S{n} = S{n}(C{n - 1}, C{n - 1});" for n in LEVELS),
    ],
    "exports": [
        "fn f0(a: &[u32], i: usize) -> u32 { a[i] }",
        *(f"fn f{n}(a: &[u32], i: usize) -> u32 {{ f{n - 1}(a, i) + f{n - 1}(a, i + 1) }}" for n in LEVELS),
        f"#[export] pub fn first(a: &[u32]) -> u32 {{ f{LAST}(a, 0) }}",
    ],
    "fields": [
        "pub struct S0<A>(pub A, pub A);",
        *(f"pub struct S{n}<A>(pub S{n - 1}<S{n - 1}<A>>);" for n in LEVELS),
        f"fn f(_: Option<&S{LAST}<u8>>) {{}}",
        kernel("f(None); *x = 1;"),
    ],
    "instances": [
        "fn g0<T>() {}",
        *(f"fn g{n}<T>() {{ g{n - 1}::<(T, u8)>(); g{n - 1}::<(T, u16)>(); }}" for n in LEVELS),
        kernel(f"g{LAST}::<u8>(); *x = 1;"),
    ],
    "keys": [
        "poly fn p[A, B](v: u32) -> u32 { polymatch { A => v * 3, B => v / 7 } }",
        "fn f0(v: u32) -> u32 { p::[if v > 3 { A } else { B }](v) }",
        *(f"fn f{n}(v: u32) -> u32 {{ f{n - 1}(f{n - 1}(v)) }}" for n in LEVELS),
        kernel(f"*x = f{LAST}(*x);"),
    ],
    "loops": [
        kernel("".join(f"for i{n} in 0..a.len() {{ *x += a[i{n} + 1];" for n in LEVELS) + "}" * LAST, "a: &[u32], ")
    ],
    "projections": [
        "pub trait Double { type Out; }",
        "impl Double for () { type Out = u8; }",
        "impl<N: Double> Double for (N,) { type Out = (N::Out, N::Out); }",
        f"pub fn f(_: <{'(' * LAST}(){',)' * LAST} as Double>::Out) {{}}",
    ],
    "references": [kernel("let a0 = &*x;" + "".join(f"let a{n} = (&a{n - 1}, &a{n - 1});" for n in LEVELS))],
    "results": ["fn twice<T: Copy>(t: T) -> (T, T) { (t, t) }", kernel("twice(" * LAST + "*x" + ")" * LAST + ";")],
    "selectors": [
        "poly fn f0[A, B, C](x: u32) -> u32 { polymatch { A => x, B => x + 1, C => x * 2 } }",
        *(
            f"poly fn f{n}[A, B, C](x: u32) -> u32 {{ let y = f{n - 1}::[_](x); polymatch {{ A => f{n - 1}::[B](y),"
            f" B => f{n - 1}::[if y > 1 {{ A }} else {{ C }}](y), C => f{n - 1}::[_](y) }} }}"
            for n in LEVELS
        ),
        kernel(f"*x = f{LAST}::[if *x > 3 {{ A }} else {{ B }}](*x);"),
    ],
    "structs": [
        f"{DERIVE} struct S0;",
        *(f"{DERIVE} struct S{n}(S{n - 1}, S{n - 1});" for n in LEVELS),
        kernel(f"assert_eq!(s, S{LAST}::default()); *x = 1;", f"s: S{LAST}, "),
    ],
    "supertraits": [
        "pub trait A0<T> {}",
        *(f"pub trait A{n}<T>: A{n - 1}<(T, u8)> + A{n - 1}<(T, u16)> {{}}" for n in LEVELS),
    ],
    "tuples": [kernel("let a0 = *x;" + "".join(f"let a{n} = (a{n - 1}, a{n - 1});" for n in LEVELS))],
}

print("\n".join(PROGRAMS[sys.argv[1]]))
