"""Real editors, set up with the lines that the documentation gives."""

import fcntl
import json
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import termios
import time
from pathlib import Path

import pytest
from editor import ROOT, SMOOTH

HERE = Path(__file__).resolve().parent
GRAMMAR = ROOT / "grammar"


@pytest.fixture
def home(tmp_path):
    (tmp_path / "smooth.poly").write_text(SMOOTH.replace("sum += x;", "/* 🦀 */ sum += größe;"), newline="\r\n")
    folders = {f"XDG_{kind}_HOME": str(tmp_path / kind.lower()) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = f"{Path(os.environ['POLYC']).resolve().parent}:{os.environ['PATH']}"
    return {
        "cwd": tmp_path,
        "env": {"HOME": str(tmp_path), "PATH": path, "TERM": "xterm", "LANG": "C.UTF-8", **folders},
    }


def test_the_documentation_quotes_the_set_up_files():
    manual = (ROOT / "docs" / "editor.md").read_text()
    assert f"```lua\n{(GRAMMAR / 'neovim' / 'poly.lua').read_text()}```" in manual
    assert f"```toml\n{(GRAMMAR / 'helix' / 'languages.toml').read_text()}```" in manual


@pytest.mark.skipif(not os.environ.get("NVIM_PROGRAM"), reason="there is no Neovim 0.12")
def test_neovim(home):
    command = [os.environ["NVIM_PROGRAM"], "--headless", "-n", "-u", GRAMMAR / "neovim" / "poly.lua", "smooth.poly"]
    shutil.copy(HERE / "neovim_session.lua", home["cwd"])
    script = "autocmd VimEnter * lua vim.schedule(function() dofile('neovim_session.lua') end)"
    done = subprocess.run([*command, "-c", script], stdin=subprocess.DEVNULL, capture_output=True, timeout=600, **home)
    seen = json.loads(done.stdout)
    assert "failure" not in seen, seen["failure"] + done.stderr.decode()
    assert "größe" in seen["error"][0]
    assert seen["error"][1] == "größe"
    assert "squares: f32 in Loud, () in Quiet" in seen["hover"]
    assert " = f32 in Loud, () in Quiet" in seen["hints"]
    assert seen["lenses"] == ["● all variants", "Loud", "Quiet", "Open as Rust"]
    assert seen["dimmed"] == [[3, True], [6, True], [8, True]]
    assert " = f32 in Loud, () in Quiet" not in seen["viewed_hints"]
    assert seen["token"] == "enumMember"
    assert seen["rust"].startswith("fn smooth__Quiet(")


@pytest.mark.skipif(not os.environ.get("HELIX_PROGRAM"), reason="there is no Helix")
def test_helix(home):
    settings = home["cwd"] / "config" / "helix"
    shutil.copytree(GRAMMAR / "helix", settings)
    (settings / "config.toml").write_text("[editor.lsp]\ndisplay-inlay-hints = true\n")
    terminal, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 200, 0, 0))
    command = [os.environ["HELIX_PROGRAM"], "smooth.poly:6:24"]
    helix = subprocess.Popen(command, stdin=device, stdout=device, stderr=device, start_new_session=True, **home)

    def type_and_see(keys, expected):
        """Only the cells that change are drawn, so spaces don't count."""
        os.write(terminal, keys.encode())
        output, deadline = b"", time.monotonic() + 100
        while expected.replace(" ", "") not in re.sub(
            r"\x1b\[[0-9;:?<>]*[ a-zA-Z]| ", "", output.decode(errors="replace")
        ):
            assert time.monotonic() < deadline, (expected, output[-2000:])
            if select.select([terminal], [], [], 1)[0]:
                output += os.read(terminal, 1 << 16)

    try:
        type_and_see("", "cannot find")
        type_and_see("miwcx\x1b", "NOR")
        type_and_see("", "diverges: Loud")
        type_and_see("4Ggsfq k", "squares: f32 in Loud, () in Quiet")
        type_and_see("2G a", "View Quiet")
    finally:
        helix.terminate()
        os.close(terminal)
        os.close(device)
        helix.wait(60)
