import os
import random
import signal

import pytest
from editor import SMOOTH
from lsp_pipe import Pipe, framed

URI = "untitled:Untitled-1"
START = {"line": 0, "character": 0}
HOVER = {"textDocument": {"uri": URI}, "position": {"line": 2, "character": 13}}


@pytest.fixture
def fresh():
    with Pipe(os.environ["POLYC"]) as pipe:
        yield pipe


@pytest.fixture
def pipe(fresh):
    fresh.start()
    fresh.open(URI, SMOOTH)
    assert fresh.diagnostics(0) == []
    return fresh


def still_answers(pipe):
    return pipe.ask("textDocument/hover", HOVER)["result"]["contents"] == {"kind": "plaintext", "value": "sum: f32"}


def test_lifecycle(fresh):
    assert fresh.ask("textDocument/hover", HOVER)["error"]["code"] == -32002
    fresh.start()
    assert fresh.ask("initialize", {"capabilities": {}})["error"]["code"] == -32600
    fresh.open(URI, SMOOTH)
    fresh.write(fresh.encode("textDocument/hover", HOVER, True) + fresh.encode("shutdown", None, True))
    assert "contents" in fresh.reply()["result"]
    assert fresh.reply() == {"jsonrpc": "2.0", "id": fresh.last_id, "result": None}
    assert fresh.ask("textDocument/hover", HOVER)["error"]["code"] == -32600
    fresh.notify("exit")
    assert fresh.process.wait(60) == 0


@pytest.mark.parametrize("end", [lambda pipe: pipe.notify("exit"), lambda pipe: pipe.input.close()])
def test_an_end_with_no_shutdown_is_a_failure_and_leaves_no_worker(pipe, end):
    (worker,) = pipe.workers()
    end(pipe)
    assert pipe.process.wait(60) == 1
    assert not os.path.exists(f"/proc/{worker}")


def test_malformed_messages_get_errors(pipe):
    cases = {
        b"not a header\r\n\r\n": -32700,
        b'{"jsonrpc": "2.0"}': -32700,
        b"Content-Length: -1\r\n\r\n": -32700,
        b"Content-Length: 99999999999999999999999\r\n\r\n{}": -32700,
        b"Content-Type: text\r\n\r\n{}": -32700,
        framed(b""): -32700,
        framed(b'{"id": 1, "method": '): -32700,
        framed(b'{"id": 1, "method": "\xff"}'): -32700,
        framed(b"[" * 100_000 + b"]" * 100_000): -32700,
        framed(b"[]"): -32600,
        framed(b'{"jsonrpc": "2.0", "id": {}, "method": "shutdown"}'): -32600,
        framed(b'{"jsonrpc": "2.0", "id": "a", "method": 7}'): -32600,
        framed(b'{"id": 1, "method": "shutdown"}'): -32600,
    }
    for data, code in cases.items():
        pipe.write(data)
        assert pipe.reply()["error"]["code"] == code, data[:60]
        assert still_answers(pipe)


def test_wrong_requests_get_errors(pipe):
    cases = [
        ("textDocument/formatting", HOVER, -32601),
        ("$/anything", None, -32601),
        ("diagnose", HOVER, -32601),
        ("textDocument/hover", None, -32602),
        ("textDocument/hover", [1], -32602),
        ("textDocument/hover", {**HOVER, "position": {"line": -1, "character": "0"}}, -32602),
        ("textDocument/hover", {**HOVER, "textDocument": {"uri": "file:///no/such.poly"}}, -32602),
        ("textDocument/rename", HOVER, -32602),
        ("workspace/executeCommand", {"command": "other"}, -32602),
        ("workspace/executeCommand", {"command": "polyc.viewVariant", "arguments": []}, -32602),
    ]
    for method, params, code in cases:
        reply = pipe.ask(method, params)
        assert (reply["id"], reply["error"]["code"]) == (pipe.last_id, code), method
    assert pipe.ask("textDocument/hover", {**HOVER, "position": {"line": 2**40, "character": 2**40}})["result"] is None
    pipe.notify("unknown/notification")
    pipe.notify(
        "textDocument/didChange", {"textDocument": {"uri": URI, "version": 1}, "contentChanges": [{"text": ""}, 7]}
    )
    assert still_answers(pipe)


def test_framing_recovers_from_any_damage(pipe):
    generator = random.Random(1)
    for _ in range(300):
        data = bytearray(pipe.encode("no/such", {"text": "é"}, True))
        for _ in range(generator.randint(1, 4)):
            at = generator.randrange(len(data))
            data[at : at + generator.randint(0, 3)] = generator.choice([b"", b"\r\n", b":", b"\0", b'"', b"\xff", b"C"])
        # The spaces make up for a length that is now too great.
        pipe.write(bytes(data) + b" " * 100)
    for byte in pipe.encode("last/one", None, True):
        pipe.write(bytes([byte]))
    while (reply := pipe.reply())["id"] != pipe.last_id:
        assert "error" in reply
    assert still_answers(pipe)


def test_half_of_a_surrogate_pair_keeps_its_column(pipe):
    pipe.change(URI, 1, START, START, "/*\ud83e*/ const X: u8 = y;")
    (error,) = pipe.diagnostics(1)
    assert error["range"]["start"] == {"line": 0, "character": 20}


def test_cancellation(pipe):
    pipe.write(pipe.encode("textDocument/hover", HOVER, True) + pipe.encode("$/cancelRequest", {"id": pipe.last_id}))
    assert pipe.reply()["error"]["code"] == -32800
    pipe.notify("$/cancelRequest", {"id": pipe.last_id})
    assert still_answers(pipe)


def test_edits_that_come_faster_than_analyses_are_not_analysed(pipe):
    worker = pipe.stop_worker()
    for version in range(1, 201):
        pipe.change(URI, version, START, START, " ")
    assert pipe.read()["params"]["version"] >= 2
    assert worker not in pipe.workers()


def test_a_request_is_answered_for_the_text_that_it_saw(pipe):
    change = {"textDocument": {"uri": URI, "version": 1}, "contentChanges": [{"text": ""}]}
    pipe.write(pipe.encode("textDocument/hover", HOVER, True) + pipe.encode("textDocument/didChange", change))
    assert pipe.reply()["result"]["contents"]["value"] == "sum: f32"


def test_a_crash_of_the_compiler_costs_one_request(pipe):
    worker = pipe.stop_worker()
    pipe.write(pipe.encode("textDocument/hover", HOVER, True))
    assert pipe.ask("no/such")["error"]["code"] == -32601
    assert pipe.ask("no/such")["error"]["code"] == -32601
    os.kill(worker, signal.SIGKILL)
    assert pipe.reply()["error"]["code"] == -32603
    assert still_answers(pipe)
