import pytest
from editor import SMOOTH
from pygls.exceptions import JsonRpcException

BAD = "pub fn half(x: f32) -> f32 { x / 2 }\n"
GOOD = BAD.replace("/ 2", "/ 2.0")


async def test_they_follow_edits_and_name_their_variants(editor):
    buffer = editor.open(SMOOTH)
    assert await buffer.diagnostics() == []
    buffer.replace("sum += x;", "squares += x;")
    (error,) = [each for each in await buffer.diagnostics() if each.severity == 1]
    assert "in variant `Quiet`, where `Energy` = `()`" in error.message
    assert error.data == {"variants": ["Quiet"]}
    assert error.range.start.line == 5
    buffer.replace("squares += x;", "sum += x;")
    assert await buffer.diagnostics() == []


async def test_related_locations(editor):
    buffer = editor.open("struct S;\npoly fn f[A, B](s: S) -> S {\n    polymatch { A => {}, B => drop(s) }\n    s\n}\n")
    (error,) = await buffer.diagnostics()
    assert (error.code, error.data) == ("E0382", {"variants": ["B"]})
    (move,) = error.related_information
    assert editor.show(move.location) == "main.poly: polymatch { A => {}, B => drop(«s») }"


async def test_modules_come_from_unsaved_buffers_and_else_from_disk(editor):
    path = editor.save("util.poly", BAD)
    main = editor.open("mod util;\npub fn f() -> f32 { util::half(1.0) }\n")
    assert await main.diagnostics() == []
    assert [each.code for each in await editor.diagnostics(path)] == ["E0277"]

    util = editor.open(GOOD, "util.poly")
    assert await util.diagnostics() == []
    util.replace("half", "third")
    assert [main.under(each.range) for each in await main.diagnostics(until=bool)] == ["half"]

    util.notify("didClose")
    await main.diagnostics(until=lambda found: not found)
    await editor.diagnostics(path, lambda it: it.diagnostics)
    editor.save("util.poly", GOOD)
    main.notify("didSave")
    await editor.diagnostics(path, lambda it: not it.diagnostics)


async def test_a_module_opened_alone_is_analysed_from_its_root(editor):
    editor.save("root.poly", "mod shapes;\nconst SIDES: u32 = 4;\n")
    editor.save("shapes/mod.poly", "mod square;\n")
    text = "pub fn sides() -> bool { crate::SIDES }\n"
    editor.save("shapes/square.poly", text)
    (error,) = await editor.open(text, "shapes/square.poly").diagnostics()
    assert error.code == "E0308"


async def test_positions_count_utf16_with_any_line_ending(editor):
    for number, ending in enumerate(("\n", "\r\n", "\r")):
        buffer = editor.open(
            f"\ufeff/* 🦀é */ fn f() {{{ending}    /* 𝛼→ */ let 𝛽 = 1; 𝛽 + größe; }}\n", f"{number}.poly"
        )
        assert [buffer.under(each.range) for each in await buffer.diagnostics()] == ["größe"]
        buffer.replace("größe", "𝛽")
        assert await buffer.diagnostics() == []
        assert "𝛽: i32" in await buffer.hover("+ §𝛽")


async def test_a_byte_order_mark_on_disk_takes_no_column(editor):
    editor.save("util.poly", "\ufeff" + GOOD)
    (found,) = await editor.open("mod util;\nfn f() { util::ha§lf(1.0); }").ask_at("definition")
    assert editor.show(found).startswith("util.poly: pub fn «half»(")


async def test_one_fix_adds_all_the_missing_arms(editor):
    head = "poly fn f[A, B, C, D](x: u8) -> u8 {\r\n    "
    cases = {
        "polymatch {\r\n        B => x,\r\n    }": "B => x,\r\n        A => todo!(),\r\n        C => todo!(),\r\n",
        "polymatch { A if x > 1 => { x } B | C => x }": "B | C => x, A => todo!(), D => todo!() }",
        "polymatch x { (A | B, _) => x }": "x, (C, _) => todo!(), (D, _) => todo!() }",
        "polymatch { A | B => polymatch { A => x }, _ => x }": "{ A => x, B => todo!() }",
        "polymatch {}": "{A => todo!(), B => todo!(), C => todo!(), D => todo!()}",
        "match x { 0 => 1 }": "0 => 1, _ => todo!() }",
    }
    buffer = editor.open("")
    for body, expected in cases.items():
        buffer.rewrite(head + body + "\r\n}")
        (fix,) = (await buffer.actions(body)).values()
        buffer.rewrite(editor.result_of(fix.edit)["main.poly"])
        assert expected in buffer.text
        assert [each for each in await buffer.diagnostics() if each.code != "W0301"] == []


async def test_the_compilers_other_fixes_are_offered(editor):
    buffer = editor.open(SMOOTH.replace("{ Loud }", "{ Lout }"))
    fix = (await buffer.actions("Lout"))["did you mean `Loud`?"]
    assert editor.result_of(fix.edit) == {"main.poly": SMOOTH}


async def test_a_linked_header_is_looked_for(editor):
    buffer = editor.open(
        '#[link(header = "special.cuh")]\nunsafe extern "cuda" { pub safe fn §bessel(x: f32) -> f32; }'
    )
    (error,) = await buffer.diagnostics()
    assert "special.cuh" in error.message
    editor.save("special.cuh", "__device__ float bessel(float x);\n")
    buffer.notify("didSave")
    await buffer.diagnostics(until=lambda found: not found)
    with pytest.raises(JsonRpcException, match="another language"):
        await buffer.ask_at("rename", newName="other")
