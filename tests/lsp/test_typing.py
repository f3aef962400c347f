"""Edits the examples as a user would, and asks at the cursor what an editor would.

Every edit is sent. POLYC_TYPING_STRIDE says after how many the test waits for answers: 1 is the full run.
"""

import os
import random

import pytest
from editor import EXAMPLES, position_of
from lsp_pipe import Pipe

STRIDE = int(os.environ.get("POLYC_TYPING_STRIDE", "100"))
AT_CURSOR = ("completion", "signatureHelp", "hover", "definition", "references", "prepareRename")
OF_DOCUMENT = ("semanticTokens/full", "inlayHint", "codeLens", "codeAction", "documentSymbol")
REFUSED = -32803

pytestmark = pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")


@pytest.fixture
def pipe():
    with Pipe(os.environ["POLYC"]) as pipe:
        pipe.start()
        yield pipe


def check_answers(pipe, uri, version, text, offset):
    around = f"{text[max(offset - 300, 0) : offset]}§{text[offset : offset + 100]}"
    assert [each for each in pipe.diagnostics(version) if each["code"] == "internal"] == [], around
    params = {
        "textDocument": {"uri": uri},
        "position": position_of(text, offset),
        "range": {"start": position_of(text, 0), "end": position_of(text, len(text))},
        "context": {"diagnostics": [], "includeDeclaration": True},
    }
    for name in AT_CURSOR + OF_DOCUMENT:
        error = pipe.ask(f"textDocument/{name}", params).get("error")
        assert error is None or (name == "prepareRename" and error["code"] == REFUSED), f"{name}: {around}"


def test_typing_it_in_from_nothing(pipe, example):
    text, uri, generator = example.read_text(), example.as_uri(), random.Random(example.name)
    pipe.open(uri, "")
    typed = version = 0
    while typed < len(text):
        start, keys = position_of(text, typed), text[typed : typed + generator.randint(1, 6)]
        typed, version = typed + len(keys), version + 1
        pipe.change(uri, version, start, start, keys)
        if version % STRIDE == 0 and typed < len(text):
            check_answers(pipe, uri, version, text[:typed], typed)
    assert pipe.diagnostics(version) == []


def test_deleting_from_the_middle(pipe, example):
    text, uri, generator = example.read_text(), example.as_uri(), random.Random(example.name)
    pipe.open(uri, text)
    for turn in range(len(text) // (10 * STRIDE)):
        begin = generator.randrange(len(text))
        end = min(begin + generator.choice((1, 1, 2, 5, 20, 100)), len(text))
        start = position_of(text, begin)
        pipe.change(uri, 2 * turn + 1, start, position_of(text, end), "")
        check_answers(pipe, uri, 2 * turn + 1, text[:begin] + text[end:], begin)
        pipe.change(uri, 2 * turn + 2, start, start, text[begin:end])
