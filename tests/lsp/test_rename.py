"""In these programs, each `@` is a place that must be renamed, from whichever of them the user starts."""

import pytest
from pygls.exceptions import JsonRpcException

COMPLETE = {
    "a variant, with all that picks it": """
        enum Kind { @Loud, Quiet }
        enum Other { Loud }
        poly fn inner[@Loud, Quiet]() -> u8 { polymatch 1 { (@Loud | Quiet, n) => n } }
        poly fn outer[@Loud, Quiet]() -> u8 { polymatch { @Loud => inner::[_](), Quiet => 0 } }
        poly fn apart[Loud]() {}
        fn f(k: &Kind) -> u8 { apart::[Other::Loud](); outer::[k]() + outer::[Kind::@Loud]() + inner::[{ @Loud }]() }
    """,
    "an enumset's case": """
        enumset Sight = Near, Far { @Wall { Near }, Human }
        use Sight::@Wall;
        poly<S> fn f[A<Near>, B<Far>](s: S) -> bool { polymatch s { (_, S::@Wall) => true, _ => false } }
        fn g(s: Sight) -> Near { match s { @Wall => Near::@Wall, _ => Sight::@Wall } }
    """,
    "an enumset's member": "enumset S = @Near, Far { A { @Near }, B { Far, @Near } } fn f() -> @Near { @Near::A }",
    "in format strings": 'fn f(@x: u8) { println!("{@x} {{x}} {@x:?} {}", @x); let x = 1; println!("{x}"); }',
    "a variable of several alternatives": "fn f(p: (u8, u8)) -> u8 { match p { (0, @n) | (@n, _) => (|| @n)() } }",
    "a trait's method": """
        trait T { fn @go(&self, go: u8) -> u8; }
        impl T for u8 { fn @go(&self, go: u8) -> u8 { go } }
        fn f<A: T>(a: A) -> u8 { a.@go(1) + <u8 as T>::@go(&1, 2) }
    """,
    "methods that one call means in different variants": """
        struct P; struct Q;
        impl P { fn @go(&self) {} } impl Q { fn @go(&self) {} }
        poly<S> fn f[A<P>, B<Q>](s: S) { s.@go() }
    """,
    "a struct": """
        #[derive(Clone, Copy)] struct @Pair(u8, u8);
        impl @Pair { const N: usize = 1; fn new() -> Self { Self(1, 2) } }
        mod m { use super::@Pair as Two; fn f(p: Two) -> [u8; Two::N] { let super::@Pair(a, _) = p; [a] } }
        #[kernel(T = [@Pair, u8])] fn k<T: Copy>(a: &T, b: &mut T) { *b = *a; }
    """,
    "a kernel's generic": "#[kernel(@T = [f32, u8])] fn k<@T: Copy>(a: &@T, b: &mut @T) { *b = *a; }",
    "a constant in a length": "struct S; impl S { const @N: usize = 1; } fn f() -> [u8; S::@N] { [0; S::@N * 1] }",
    "a variant generic": "poly<const @N: usize> fn f[A<1>, B<2>]() -> usize { [0u8; @N].len() + @N }",
    "an associated type": "trait T { type @U; } impl T for u8 { type @U = u8; } fn f<A: T<@U = u8>>(_: A::@U) {}",
    "an import's alias": "use core::mem::swap as @flip; fn f(a: &mut u8, b: &mut u8) { @flip(a, b) }",
    "an inline module": "mod @m { pub fn f() {} } use @m::{self as n, f}; fn g() { crate::@m::f(); n::f(); f() }",
}

REFUSED = {
    "fn f(x: f32) -> f32 { x.§sqrt() }": "standard library",
    "struct S; impl Default for S { fn §default() -> S { S } }": "standard library",
    "fn f(_: §u8) {}": "built in",
    "struct S; impl S { fn f(§self) {} }": "keyword",
    "fn f(§x: u8) -> u8 { let fresh = 1; x + fresh }": "would then mean something else",
    "fn §f() {} fn fresh() {}": "defined more than once",
    "poly fn f[§A, B]() {} enum K { B } fn g(fresh: K) { f::[fresh]() }": "would then mean something else",
    "fn §f() {}\nfn g() { f( + ; }": "can't tell what it means at main.poly:2",
    "poly fn f[§A]() {} poly fn g[A]() { f::[_]( + ; }": "which variants of that name go together",
    "mod §util;": "module's file",
    "fn f() { §1; }": "nothing here",
}


@pytest.mark.parametrize("case", COMPLETE)
async def test_it_is_complete(editor, case):
    first, *pieces = COMPLETE[case].split("@")
    buffer = editor.open(first + "".join(pieces))
    assert [each.message for each in await buffer.diagnostics() if each.severity == 1] == []
    buffer.cursor = len(first)
    old = buffer.under(await buffer.ask_at("prepareRename"))
    for piece in pieces:
        edit = await buffer.ask_at("rename", newName="Fresh")
        assert editor.result_of(edit) == {"main.poly": COMPLETE[case].replace(f"@{old}", "Fresh")}
        buffer.cursor += len(piece)


async def test_shorthand_fields_are_written_out(editor):
    text = "struct P { x: u8 } fn f(p: P) -> P { let P { mut x } = p; x += 1; P { x } }"
    buffer = editor.open(text)
    assert editor.result_of(await buffer.ask_at("rename", "§x: u8", newName="y")) == {
        "main.poly": "struct P { y: u8 } fn f(p: P) -> P { let P { y: mut x } = p; x += 1; P { y: x } }"
    }
    assert editor.result_of(await buffer.ask_at("rename", "{ §x }", newName="y")) == {
        "main.poly": "struct P { x: u8 } fn f(p: P) -> P { let P { x: mut y } = p; y += 1; P { x: y } }"
    }


async def test_it_reaches_every_program_that_loads_a_module(editor):
    files = {
        "util.poly": "pub poly fn step[Slow, Fast]() {}\r\n",
        "one.poly": "mod util;\nfn f() { util::step::[Slow]() }",
        "two.poly": "mod util;\n/* 🦀 */ enum Pace { Slow }\nfn f(pace: Pace) { util::step::[pace]() }",
    }
    for name, text in files.items():
        editor.save(name, text)
    edit = await editor.open(files["one.poly"], "one.poly").ask_at("rename", "[§Slow", newName="Calm")
    assert editor.result_of(edit) == {name: text.replace("Slow", "Calm") for name, text in files.items()}


async def test_an_error_elsewhere_is_no_obstacle(editor):
    text = "fn f(x: u8) -> u8 { x }\nfn g(x: u8) { x. \n"
    edit = await editor.open(text).ask_at("rename", "f(§x", newName="y")
    assert editor.result_of(edit) == {"main.poly": text.replace("x", "y", 2)}


async def test_it_is_refused_with_a_reason(editor):
    editor.save("util.poly", "")
    buffer = editor.open("")
    for text, reason in REFUSED.items():
        buffer.rewrite(text)
        with pytest.raises(JsonRpcException, match=reason):
            await buffer.ask_at("rename", newName="fresh")
    buffer.rewrite("fn §f() {}")
    for name in ("", "loop", "a b", "1x", "a::b"):
        with pytest.raises(JsonRpcException, match="is not a name"):
            await buffer.ask_at("rename", newName=name)
