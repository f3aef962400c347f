import pytest
from editor import SMOOTH, path_of
from pygls.exceptions import JsonRpcException

MOVES = """\
struct Token;
poly fn spend[Keep, Use](token: Token, spare: Token) {
    polymatch { Keep => {}, Use => drop(token) }
    polymatch { Keep => drop(spare), Use => drop(spare) }
}
"""


async def lenses_of(buffer):
    return {lens.command.title: lens.command for lens in await buffer.ask("codeLens")}


async def test_hover_gives_the_type_in_each_variant(editor):
    buffer = editor.open(SMOOTH)
    assert await buffer.hover("mut §squares") == "```poly\nsquares: f32 in Loud, () in Quiet\n```"
    assert "squares: f32 in Loud\n" in await buffer.hover("squa§res += ")
    assert "sum: f32\n" in await buffer.hover("§sum += ")
    assert "Energy = f32 in Loud, () in Quiet" in await buffer.hover(": §Energy")
    assert "f32 in Loud, () in Quiet" in await buffer.hover("= §polymatch")
    assert "where `Energy` = `()`" in await buffer.hover("else { §Quiet")
    assert await buffer.hover("§    sum\n") is None


async def test_hover_gives_declarations_and_doc_comments(editor):
    buffer = editor.open(SMOOTH + "struct P {\n    /// Across.\n    x: f32,\n}\nfn f(p: P) -> f32 { p.x }\n")
    signature = SMOOTH.splitlines()[1].removesuffix(" {")
    assert await buffer.hover("= §smooth") == f"```poly\n{signature}\n```\n\nSmooths a signal."
    assert await buffer.hover("p.§x") == "```poly\nx: f32\n```\n\nAcross."
    assert "fn sqrt(self)" in await buffer.hover(".§sqrt")


async def test_moves_in_some_variants_only(editor):
    buffer = editor.open(MOVES)
    assert "Moved in `Use` only, on line 3." in await buffer.hover("(§token: ")
    assert "Moved" not in await buffer.hover("§spare: ")
    hinted = await buffer.hinted()
    assert "drop(token«moved in Use»)" in hinted
    assert hinted.count("«moved") == 1


async def test_hints_give_types_and_mark_where_threads_diverge(editor):
    lines = (await editor.open(SMOOTH).hinted()).splitlines()
    assert "let mut sum«: f32» = 0.0;" in lines[2]
    assert "squares: Energy« = f32 in Loud, () in Quiet» = " in lines[3]
    assert [number for number, line in enumerate(lines) if "«diverges" in line] == [6, 8]
    assert lines[6].endswith("}«diverges: Loud»")


async def test_viewing_one_variant(editor):
    buffer = editor.open(SMOOTH)
    lenses = await lenses_of(buffer)
    assert list(lenses) == ["● all variants", "Loud", "Quiet", "Open as Rust"]

    await editor.run(lenses["Quiet"])
    dimmed = await buffer.diagnostics(until=bool)
    assert [buffer.under(each.range) for each in dimmed] == [
        "Loud => 0.0",
        "Loud => squares += x * x",
        "Loud => *energy = squares.sqrt()",
    ]
    assert {(each.severity, *each.tags) for each in dimmed} == {(4, 1)}
    assert "squares: Energy« = ()» = " in await buffer.hinted()
    assert "● Quiet" in await lenses_of(buffer)
    assert "inlayHint" in editor.client.refreshes

    buffer.replace("    sum\n}", "    sum.\n")
    assert sum(each.severity == 4 for each in await buffer.diagnostics()) == 3
    buffer.rewrite(SMOOTH)
    await editor.run((await buffer.actions("fn smooth"))["View all variants"])
    await buffer.diagnostics(until=lambda found: not found)


async def test_a_variant_opens_as_rust(editor):
    buffer = editor.open(SMOOTH)
    await editor.run((await lenses_of(buffer))["Loud"])
    command = (await lenses_of(buffer))["Open Loud as Rust"]
    await editor.run(command)
    (shown,) = editor.client.shown_documents
    rust = path_of(shown.uri).read_text()
    assert rust.splitlines()[shown.selection.start.line].startswith("fn smooth__Loud(")
    assert "fn smooth__Quiet" not in rust
    assert "polymatch" not in rust

    buffer.replace("sum += x", "sum += y")
    with pytest.raises(JsonRpcException, match="until this is mended"):
        await editor.run(command)


@pytest.mark.parametrize("damage", ["if at > 0 {", "signal.", "smooth::[", "let", "float y = (1", "x => ,"])
async def test_a_half_typed_function_still_has_types(editor, damage):
    buffer = editor.open(SMOOTH.replace("    for &x", f"    {damage}\n    let _ = 1;\n    for &x"))
    assert await buffer.diagnostics() != []
    assert "squares: f32 in Loud, () in Quiet" in await buffer.hover("mut §squares")
    assert "squares: f32 in Loud\n" in await buffer.hover("= §squares.sqrt")
    assert "Energy« = f32 in Loud, () in Quiet»" in await buffer.hinted()
    assert "Loud" in await lenses_of(buffer)
