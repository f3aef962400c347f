"""What a user does in an editor, by way of pytest-lsp's client. In a text, `§` marks the cursor."""

import asyncio
import re
from pathlib import Path
from urllib.parse import unquote

import pytest_lsp
from lsprotocol import converters, types

CONVERTER = converters.get_converter()
ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = sorted((ROOT / "examples").glob("*/*.poly"))
SMOOTH = """\
/// Smooths a signal.
poly<Energy> fn smooth[Loud<f32>, Quiet<()>](signal: &[f32], at: usize, energy: &mut f32) -> f32 {
    let mut sum = 0.0;
    let mut squares: Energy = polymatch { Loud => 0.0, Quiet => () };
    for &x in &signal[at..] {
        sum += x;
        polymatch { Loud => squares += x * x, Quiet => {} }
    }
    polymatch { Loud => *energy = squares.sqrt(), Quiet => {} }
    sum
}

#[kernel]
fn filter(space: &Space, signal: &[f32], mean: &mut f32, energy: &mut f32) {
    let at = space.index();
    *mean = smooth::[if signal[at] > 1.0 { Loud } else { Quiet }](signal, at, energy);
}
"""


def make_client():
    client = pytest_lsp.LanguageClient()
    client.published = {}
    client.has_news = asyncio.Event()
    client.refreshes = []

    @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def publish(params):
        client.published[path_of(params.uri)] = params
        client.has_news.set()

    @client.feature(types.WINDOW_SHOW_DOCUMENT)
    def show(params):
        client.shown_documents.append(params)
        return types.ShowDocumentResult(success=True)

    for kind in ("inlayHint", "codeLens", "semanticTokens"):
        client.feature(f"workspace/{kind}/refresh")(lambda _, kind=kind: client.refreshes.append(kind))
    client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda _: None)
    return client


def path_of(uri):
    return Path(unquote(uri.removeprefix("file://")))


def position_of(text, offset):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def offset_of(text, position):
    start = [0, *(ending.end() for ending in re.finditer(r"\r\n|\r|\n", text))][position.line]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le"))


def edited(text, edits):
    spans = [(offset_of(text, edit.range.start), offset_of(text, edit.range.end), edit.new_text) for edit in edits]
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text


class Buffer:
    def __init__(self, editor, path, text):
        self.editor, self.client, self.path, self.version = editor, editor.client, path, 1
        self.uri = path.as_uri()
        self.cursor, self.text = text.find("§"), text.replace("§", "")
        self.notify("didOpen", textDocument={"uri": self.uri, "languageId": "poly", "version": 1, "text": self.text})

    def params(self, method, fields):
        return CONVERTER.structure({"textDocument": {"uri": self.uri}, **fields}, types.METHOD_TO_TYPES[method][2])

    def notify(self, name, **fields):
        self.client.protocol.notify(f"textDocument/{name}", self.params(f"textDocument/{name}", fields))

    async def ask(self, name, **fields):
        method = f"textDocument/{name}"
        return await asyncio.wait_for(self.client.protocol.send_request_async(method, self.params(method, fields)), 120)

    async def ask_at(self, name, place=None, **fields):
        """`place` is some of the text, with a cursor in it."""
        offset = self.cursor if place is None else self.text.index(place.replace("§", "")) + place.index("§")
        return await self.ask(name, position=position_of(self.text, offset), **fields)

    def range_of(self, part):
        start = self.text.index(part)
        return {"start": position_of(self.text, start), "end": position_of(self.text, start + len(part))}

    def change(self, change, text):
        self.text, self.version = text, self.version + 1
        self.notify("didChange", textDocument={"uri": self.uri, "version": self.version}, contentChanges=[change])

    def replace(self, old, new):
        self.change({"range": self.range_of(old), "text": new}, self.text.replace(old, new, 1))

    def rewrite(self, text):
        self.cursor = text.find("§")
        self.change({"text": text.replace("§", "")}, text.replace("§", ""))

    def under(self, span):
        return self.text[offset_of(self.text, span.start) : offset_of(self.text, span.end)]

    async def diagnostics(self, until=lambda _: True):
        return await self.editor.diagnostics(self.path, lambda it: it.version == self.version and until(it.diagnostics))

    async def hover(self, place=None):
        found = await self.ask_at("hover", place)
        return found and found.contents.value

    async def hinted(self):
        """The text, with its inlay hints written into it."""
        text = self.text
        for hint in reversed(await self.ask("inlayHint", range=self.range_of(self.text))):
            at = offset_of(self.text, hint.position)
            text = f"{text[:at]}«{hint.label}»{text[at:]}"
        return text

    async def actions(self, part):
        found = await self.ask("codeAction", range=self.range_of(part), context={"diagnostics": []})
        return {action.title: action for action in found}


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.buffers = client, folder, {}

    def save(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(text.encode())
        return path

    def open(self, text, name="main.poly"):
        self.buffers[self.folder / name] = Buffer(self, self.folder / name, text)
        return self.buffers[self.folder / name]

    def text_of(self, uri):
        path = path_of(uri)
        return self.buffers[path].text if path in self.buffers else path.read_bytes().decode("utf-8-sig")

    def show(self, location):
        """The file's name, and the line with the range in «»."""
        text = self.text_of(location.uri)
        start, end = offset_of(text, location.range.start), offset_of(text, location.range.end)
        line = (text[:start] + "«" + text[start:end] + "»" + text[end:]).splitlines()[location.range.start.line]
        return f"{path_of(location.uri).name}: {line.strip()}"

    def result_of(self, edit):
        return {path_of(uri).name: edited(self.text_of(uri), edits) for uri, edits in edit.changes.items()}

    async def diagnostics(self, path, until=lambda _: True):
        while path not in self.client.published or not until(self.client.published[path]):
            self.client.has_news.clear()
            await asyncio.wait_for(self.client.has_news.wait(), 120)
        return list(self.client.published[path].diagnostics)

    async def run(self, command):
        params = types.ExecuteCommandParams(command.command, command.arguments)
        return await self.client.workspace_execute_command_async(params)
