"""The TextMate grammar, in the engine of the editor babi, which uses Oniguruma as VS Code does."""

import json
import re

import pytest
from babi.highlight import Grammars, highlight_line
from editor import EXAMPLES, ROOT

EXTENSION = ROOT / "grammar" / "vscode"


@pytest.fixture
def highlight(tmp_path):
    (tmp_path / "source.poly.json").write_text((EXTENSION / "poly.tmLanguage.json").read_text())
    compiler = Grammars(str(tmp_path)).compiler_for_scope("source.poly")

    def scopes(text):
        state, found = compiler.root_state, []
        for number, line in enumerate(text.splitlines(keepends=True)):
            state, regions = highlight_line(compiler, state, line, first_line=number == 0)
            found += [(line[region.start : region.end], region.scope[-1].removesuffix(".poly")) for region in regions]
        return found

    return scopes


@pytest.mark.parametrize(
    ("text", "part", "scope"),
    [
        ("poly<E> fn f[Loud<f32>, Quiet<()>]()", "poly", "storage.modifier"),
        ("poly<E> fn f[Loud<[Ball; 2]>, Quiet<()>]()", "Quiet", "variable.other.enummember.variant"),
        ("poly<E> fn f[Loud<Option<Ball>>]()", "Ball", "entity.name.type"),
        ("f::[if a[0] < 1 { Loud } else { Quiet }](x)", "Quiet", "variable.other.enummember.variant"),
        ("f::[A](x)", "f", "entity.name.function"),
        ("use poly::math;", "poly", "entity.name.namespace"),
        ("let poly = enumset;", "enumset", "variable.other"),
        ("enumset Sight = A, B {}", "enumset", "storage.type"),
        ("#[kernel(T = [f32, bf16])] fn f()", "bf16", "support.type.primitive"),
        ("/* a /* b */ c */ let", "let", "storage.type"),
        ("/// Doc", "/// Doc", "comment.line.documentation"),
        ('println!("{x:.3} \\" y")', "{x:.3}", "constant.other.placeholder"),
        ('r#"a " b"# else', "else", "keyword.control"),
        ("fn f<'a>(x: &'a u8)", "'a", "storage.modifier.lifetime"),
        ("0..1.5e-3f32", "1.5e-3f32", "constant.numeric"),
        ("1.max(2)", "max", "entity.name.function"),
    ],
)
def test_scopes(highlight, text, part, scope):
    assert (part, scope) in highlight(text + "\n")


def test_it_knows_the_lexers_keywords(highlight):
    keywords = re.findall(r"[:|] '([A-Za-z]{2,})'", (ROOT / "grammar" / "PolyLexer.g4").read_text())
    assert "polymatch" in keywords
    for word in keywords:
        assert re.match("keyword|storage|variable.language|constant.language", highlight(word + "\n")[0][1]), word


def test_no_example_leaves_a_region_open(highlight):
    for example in EXAMPLES:
        assert highlight(example.read_text() + ";")[-1] == (";", "source"), example


def test_the_extension_has_the_files_that_it_names():
    manifest = json.loads((EXTENSION / "package.json").read_text())
    (language,), (grammar,) = manifest["contributes"]["languages"], manifest["contributes"]["grammars"]
    assert (EXTENSION / manifest["main"]).is_file()
    assert json.loads((EXTENSION / language["configuration"]).read_text())["comments"]["lineComment"] == "//"
    assert json.loads((EXTENSION / grammar["path"]).read_text())["scopeName"] == grammar["scopeName"]
