import pytest

ITEMS = """\
struct Ball { radius: f32, mass: f32 }
struct Slab { depth: f32, mass: f32 }
enum Shape { Ball(Ball), Slab(Slab) }
impl Shape { const COUNT: u8 = 2; fn is_round(&self) -> bool { true } }
impl Ball {
    /// Makes it bigger.
    fn grow(&mut self, by: f32, times: u32) {}
}
mod geometry { pub fn area() {} fn hidden() {} pub struct Point { pub x: f32, y: f32 } }
poly<S> fn shade[Ball<Ball>, Slab<Slab>](shape: S, light: f32) -> f32 { light }
"""


def in_function(code, closer="}\n\nfn after() {}\n"):
    head = "poly<S> fn f[Round<Ball>, Flat<Slab>](mut it: S, kind: Shape, ball: &mut Ball, all: [f32; 4]) {\n"
    return f"{ITEMS}{head}    let earlier = 1u8;\n    {code}\n{closer}"


async def completions(buffer, **fields):
    return {item.label: item for item in (await buffer.ask_at("completion", **fields)).items}


# The code, some names that must be offered, and after `/` some that must not.
CASES = [
    ("ball.§", "radius mass grow / depth is_round earlier"),
    ("ball.gr§ow(1.0, 2);", "grow radius"),
    ("let x = ball.radius.§\n    let later = 1;", "sqrt abs / count_ones"),
    ("if all.§", "len iter / sqrt"),
    ("for x in all.iter().§ {\n    }", "map rev / iter"),
    ("while earlier > (1 + ball.§", "radius"),
    ("drop((1, ball).§);", "0 1"),
    ("all.iter().map(|x| x.§", "sqrt"),
    ('println!("{}", ball.§', "radius"),
    ("let p: geometry::Point = todo!(); p.§", "x / y"),
    ("Shape::§", "Ball Slab COUNT is_round / radius"),
    ("Grid::new(&all, [2, 2]).§", "shape clamped interpolate / strides place"),
    ("f32::§", "MAX from_bits"),
    ("geometry::§", "area Point / hidden"),
    ("core::mem::§", "swap replace"),
    ("ear§\n    let later = 1;", "earlier it shade Shape S Some let polymatch println! / later hidden"),
    ("let x: §", "Ball f32 S Option / earlier shade"),
    ("let x: Option<§", "Ball f32"),
    ("shade::[§", "Ball Slab kind _ / Round"),
    ("shade::[§]", "Ball Slab"),
    ("let x = shade::[if true { Ball } else { S§ }](1.0);", "Slab"),
    ("polymatch { §", "Round Flat / Ball earlier"),
    ("polymatch {\n        Round => {}\n        §\n    }", "Flat"),
    ("polymatch kind { (§", "Round Flat"),
    ("polymatch kind { (§) }", "Round Flat"),
    ("polymatch it { (Round, Ball { § }) }", "radius mass / depth"),
    ("shade::[if true { §", "Ball Slab"),
    ("polymatch { Round => it.§", "radius grow / depth"),
    ("polymatch { Round => it.radius, Flat => it.§ };", "depth mass / radius grow"),
    ("match kind {\n        §\n    }", "Shape::Ball Shape::Slab"),
    ("match kind {\n        Shape::§\n    }", "Ball Slab"),
    ("let b = Ball { mass: 1.0, §", "radius / mass depth"),
    ("let Ball { § } = ball;", "radius mass"),
]


@pytest.mark.parametrize("closer", ["}\n\nfn after() {}\n", ""], ids=["closed", "unclosed"])
async def test_in_a_function(editor, closer):
    buffer = editor.open("")
    wrong = []
    for code, names in CASES:
        buffer.rewrite(in_function(code, closer))
        found = set(await completions(buffer))
        wanted, _, unwanted = names.partition("/")
        if faults := (set(wanted.split()) - found) | (set(unwanted.split()) & found):
            wrong.append((code, faults))
    assert wrong == []


async def test_outside_functions(editor):
    buffer = editor.open("")
    cases = {
        "§": "enumset",
        "use geometry::§": "area",
        "use geometry::{area, P§": "Point",
        "use Shape::§;": "Slab",
        "fn g(x: §": "Ball",
        "fn g<T: §": "Copy",
        "fn g<T: Iterator>(x: T::§) {}": "Item",
        "struct New { x: §": "Slab",
        "impl §": "Shape",
        "poly<S> fn g[A<§": "Ball",
        "const X: u8 = Shape::§": "COUNT",
    }
    for code, name in cases.items():
        buffer.rewrite(ITEMS + code)
        assert name in await completions(buffer), code


async def test_shared_code_says_which_variants_have_a_name(editor):
    buffer = editor.open(in_function("it.§"))
    found = await completions(buffer)
    assert (found["mass"].detail, found["radius"].detail) == ("f32", "only in Round: f32")
    assert found["mass"].sort_text < found["depth"].sort_text
    assert found["grow"].documentation.value == "Makes it bigger."
    buffer.rewrite(in_function("/* 🦀 */ i§"))
    item = (await completions(buffer))["it"]
    assert (item.detail, buffer.under(item.text_edit.range)) == ("Ball in Round, Slab in Flat", "i")


async def test_nothing_is_offered_where_no_name_is_wanted(editor):
    buffer = editor.open("")
    for code in ("// ball.§", 'println!("ball.§', "let new_§ = 1;", "/* §"):
        buffer.rewrite(in_function(code))
        assert await completions(buffer) == {}, code
    for code in ("let x = 1.§", "for i in 0..§", "let x:§", "all[§"):
        buffer.rewrite(in_function(code))
        assert await completions(buffer, context={"triggerKind": 2, "triggerCharacter": code[-2]}) == {}, code


async def test_signature_help(editor):
    shade = "shade::[{0}](shape: {0}, light: f32) -> f32".format
    cases = {
        "ball.grow(§": ["grow(self: &mut Ball, «by: f32», times: u32)"],
        "ball.grow(all[0].max(1.0), (1 + §": ["grow(self: &mut Ball, by: f32, «times: u32»)"],
        "Ball::grow(ball, §);": ["grow(self: &mut Ball, «by: f32», times: u32)"],
        "if ball.radius.max(1.§0) > 1.0 {": ["max(self: f32, «other: f32») -> f32"],
        "Shape::Slab(§": ["Slab(«Slab»)"],
        "let add = |é: u8, b: u8| é + b; add(1,\n        §": ["add(é: u8, «b: u8») -> u8"],
        "shade::[Slab](§": [shade("Slab").replace("shape: Slab", "«shape: Slab»")],
        "shade::[kind](§": [shade(each).replace("light: f32", "«light: f32»") for each in ("Ball", "Slab")],
        "ball.grow(1.0, 2)§": [],
    }
    buffer = editor.open("")
    for code, expected in cases.items():
        buffer.rewrite(in_function(code))
        found = await buffer.ask_at("signatureHelp")
        labels = []
        for signature in found.signatures if found else []:
            start, end = signature.parameters[signature.active_parameter].label
            labels.append(f"{signature.label[:start]}«{signature.label[start:end]}»{signature.label[end:]}")
        assert labels == expected, code
