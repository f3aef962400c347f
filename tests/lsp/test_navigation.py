import itertools
import re

import pytest
from editor import EXAMPLES, SMOOTH, Buffer, offset_of, path_of
from lsprotocol import types

SHAPES = """\
pub trait Area { type Unit; fn area(&self) -> Self::Unit; }
pub struct Ball { pub radius: f32 }
pub struct Slab(pub f32);
impl Area for Ball { type Unit = f32; fn area(&self) -> f32 { self.radius } }
impl Area for Slab { type Unit = f32; fn area(&self) -> f32 { self.0 } }
pub enumset Sight = Near, Far { Wall { Near }, Human }
"""
MAIN = """\
mod shapes;
use shapes::{Area, Ball as Round, Sight, Slab};
const LEN: usize = 2;
poly<S> fn size[Ball<Round>, Slab<Slab>](shape: S) -> f32 { shape.area() }
fn other<T: Area<Unit = f32>>(it: T, seen: shapes::Near, _: [u8; LEN + 1]) -> f32 {
    let Round { radius } = Round { radius: it.area() };
    match seen { Sight::Wall => size::[Slab](Slab(radius)), _ => radius.sqrt() }
}
"""


async def semantic_tokens(buffer):
    kinds = buffer.client.server.capabilities.semantic_tokens_provider.legend.token_types
    data = (await buffer.ask("semanticTokens/full")).data
    lines = buffer.text.splitlines(keepends=True)
    starts = [0, *itertools.accumulate(map(len, lines))]
    tokens, line, column = [], 0, 0
    for down, across, length, kind in zip(data[::5], data[1::5], data[2::5], data[3::5], strict=True):
        line, column = line + down, across + (0 if down else column)
        span = (starts[line] + offset_of(lines[line], types.Position(0, at)) for at in (column, column + length))
        tokens.append((*span, kinds[kind]))
    return tokens


async def test_definitions(editor):
    editor.save("shapes.poly", SHAPES)
    buffer = editor.open(MAIN)
    assert await buffer.diagnostics() == []
    cases = {
        "use §shapes": ["shapes.poly: «»pub trait"],
        "{§Area": ["trait «Area»"],
        "Ball<§Round>": ["struct «Ball»"],
        "shape: §S": ["poly<«S»>"],
        "shape.§area": ["for Ball { type Unit = f32; fn «area»", "for Slab { type Unit = f32; fn «area»"],
        "it.§area": ["type Unit; fn «area»"],
        "<§Unit =": ["{ type «Unit»;"],
        "it: §T": ["other<«T»:"],
        "::§Near": ["= «Near», Far"],
        "§LEN + 1": ["const «LEN»"],
        "{ §radius: it": ["pub «radius»"],
        "Slab(§radius)": ["let Round { «radius» }"],
        "Sight::§Wall": ["{ «Wall» {"],
        "::[§Slab]": [", «Slab»<Slab>"],
        "](§Slab(": ["struct «Slab»"],
    }
    for place, expected in cases.items():
        found = [editor.show(each) for each in await buffer.ask_at("definition", place)]
        assert len(found) == len(expected), place
        assert all(part in line for part, line in zip(expected, found, strict=True)), (place, found)


async def test_the_library_can_be_opened_and_read(editor):
    (found,) = await editor.open("fn f(x: Option<u8>) -> u8 { x.unwrap_§or(1) }").ask_at("definition")
    assert "fn «unwrap_or»(" in editor.show(found)
    library = Buffer(editor, path_of(found.uri), editor.text_of(found.uri))
    assert await library.diagnostics() == []
    assert "Option::Some(T)" in await library.hover(" §Some(x) => x, None => default")


async def test_references_reach_other_modules(editor):
    editor.save("main.poly", MAIN)
    editor.save("shapes.poly", SHAPES)
    buffer = editor.open(SHAPES, "shapes.poly")
    found = await buffer.ask_at("references", "pub §radius", context={"includeDeclaration": False})
    assert [(path_of(each.uri).name, each.range.start.line) for each in found] == [
        ("main.poly", 5),
        ("main.poly", 5),
        ("shapes.poly", 3),
    ]


async def test_references_and_highlights_of_a_variant(editor):
    buffer = editor.open(SMOOTH)
    found = await buffer.ask_at("references", "{ §Loud }", context={"includeDeclaration": True})
    assert [each.range.start.line for each in found] == [1, 3, 6, 8, 15]
    assert [each.range for each in await buffer.ask_at("documentHighlight", "[§Loud")] == [each.range for each in found]


async def test_document_symbols(editor):
    def tree(symbols):
        return " ".join(f"{each.name}({tree(each.children)})" if each.children else each.name for each in symbols)

    buffer = editor.open(SHAPES + SMOOTH + "fn unfinished(")
    symbols = await buffer.ask("documentSymbol")
    assert tree(symbols) == (
        "Area(Unit area) Ball(radius) Slab(0) impl Area for Ball(Unit area) impl Area for Slab(Unit area) "
        "Sight(Near Far Wall Human) smooth(Loud Quiet) filter unfinished"
    )
    assert buffer.under(symbols[1].range) == "pub struct Ball { pub radius: f32 }"
    assert symbols[1].kind == types.SymbolKind.Struct


async def test_semantic_tokens(editor):
    buffer = editor.open('/* 🦀\r\n é */ poly<T> fn f[A<u8>](é: T) { let poly = 1; println!("🦀{é}{poly}"); }')
    tokens = [f"{buffer.text[start:end]}={kind}" for start, end, kind in await semantic_tokens(buffer)]
    assert "|".join(tokens) == (
        "/* 🦀=comment| é */=comment|poly=keyword|T=typeParameter|fn=keyword|f=function|A=enumMember|u8=type|"
        'é=parameter|T=typeParameter|let=keyword|poly=variable|1=number|println=macro|"🦀{=string|é=parameter|'
        '}{=string|poly=variable|}"=string'
    )


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
async def test_every_name_in_the_examples_is_known(editor, example):
    buffer = Buffer(editor, example, example.read_text())
    rest = list(buffer.text)
    for start, end, _ in await semantic_tokens(buffer):
        rest[start:end] = " " * (end - start)
    assert re.findall(r"(?<!['\w])(?!narrow|_\b)[^\W\d]\w*", re.sub(r"#!?\[.*\]", "", "".join(rest))) == []
