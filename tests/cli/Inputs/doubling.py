"""Prints a small program that would take exponential time or room if the compiler were careless."""

import sys

LEVELS = range(1, 40)
LAST = LEVELS[-1]
DERIVE = "#[derive(Clone, Copy, PartialEq, Debug, Default)]"


def kernel(body: str, params: str = "") -> str:
    return f"#[kernel] fn k({params}x: &mut u32) {{ {body} }}"


PROGRAMS = {
    "adapters": [kernel("*x = (0..*x)" + ".map(|v| v + 1).filter(|v| *v > 1).skip(1)" * 10 + ".sum();")],
    "alternatives": [kernel(f"if let [{'0 | 1, ' * 30}] = *a {{ *x = 1; }}", "a: &[u8; 30], ")],
    "closures": [
        kernel(
            "let c0 = |v: u32| v + 1;"
            + "".join(f"let c{n} = |v: u32| c{n - 1}(c{n - 1}(v));" for n in LEVELS)
            + f"*x = c{LAST}(*x);"
        )
    ],
    "instances": [
        "fn g0<T>() {}",
        *(f"fn g{n}<T>() {{ g{n - 1}::<(T, u8)>(); g{n - 1}::<(T, u16)>(); }}" for n in LEVELS),
        kernel(f"g{LAST}::<u8>(); *x = 1;"),
    ],
    "loops": [
        kernel("".join(f"for i{n} in 0..a.len() {{ *x += a[i{n} + 1];" for n in LEVELS) + "}" * LAST, "a: &[u32], ")
    ],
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
    "tuples": [kernel("let a0 = *x;" + "".join(f"let a{n} = (a{n - 1}, a{n - 1});" for n in LEVELS))],
}

print("\n".join(PROGRAMS[sys.argv[1]]))
