"""A bare client of `polyc lsp`, for what a real one would never send, and for timing."""

import json
import os
import select
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 120


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Pipe:
    def __init__(self, polyc: str) -> None:
        self.process = subprocess.Popen([polyc, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin is not None and self.process.stdout is not None
        self.input, self.output = self.process.stdin, self.process.stdout
        self.unread = b""
        self.last_id = 0
        self.notifications: list[Any] = []

    def __enter__(self) -> "Pipe":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def write(self, data: bytes) -> None:
        self.input.write(data)
        self.input.flush()

    def encode(self, method: str, params: object = None, is_request: bool = False) -> bytes:
        message: dict[str, object] = {"jsonrpc": "2.0", "method": method}
        if params is not None:
            message["params"] = params
        if is_request:
            message["id"] = self.last_id = self.last_id + 1
        return framed(json.dumps(message).encode())

    def notify(self, method: str, params: object = None) -> None:
        self.write(self.encode(method, params))

    def read(self) -> Any:
        while True:
            head, gap, rest = self.unread.partition(b"\r\n\r\n")
            if gap and len(rest) >= (length := int(head.removeprefix(b"Content-Length: "))):
                self.unread = rest[length:]
                return json.loads(rest[:length])
            if not select.select([self.output], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError("the server hangs")
            if not (more := os.read(self.output.fileno(), 1 << 16)):
                raise EOFError("the server has ended")
            self.unread += more

    def reply(self) -> Any:
        while "method" in (message := self.read()):
            self.notifications.append(message)
        return message

    def ask(self, method: str, params: object = None) -> Any:
        self.write(self.encode(method, params, is_request=True))
        return self.reply()

    def start(self) -> None:
        self.ask("initialize", {"capabilities": {}})
        self.notify("initialized", {})

    def open(self, uri: str, text: str) -> None:
        self.notify("textDocument/didOpen", {"textDocument": {"uri": uri, "version": 0, "text": text}})

    def change(self, uri: str, version: int, start: object, end: object, text: str) -> None:
        changes = [{"range": {"start": start, "end": end}, "text": text}]
        document = {"uri": uri, "version": version}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def diagnostics(self, version: int) -> Any:
        while True:
            params = (self.notifications.pop(0) if self.notifications else self.read()).get("params", {})
            if params.get("version") == version:
                return params["diagnostics"]

    def workers(self) -> list[int]:
        pid = self.process.pid
        found = []
        for status in Path("/proc").glob("[0-9]*/status"):
            try:
                if f"\nPPid:\t{pid}\n" in status.read_text():
                    found.append(int(status.parent.name))
            except OSError:
                continue
        return found

    def stop_worker(self) -> int:
        """A signal takes effect later, so this waits until none of the worker's threads can answer."""
        (worker,) = self.workers()
        os.kill(worker, signal.SIGSTOP)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not all("\nState:\tT" in each.read_text() for each in Path(f"/proc/{worker}/task").glob("*/status")):
            assert time.monotonic() < deadline, "the worker doesn't stop"
            time.sleep(0.01)
        return worker
