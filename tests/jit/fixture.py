"""What the tests of `polyc run` share. POLYC names the program, and POLY_DEVICE where kernels run."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
POLYC = os.path.abspath(os.environ.get("POLYC", HERE.parents[1] / "build" / "bin" / "polyc"))
DEVICE = os.environ.get("POLY_DEVICE", "cpu")


class PolycCase(unittest.TestCase):
    """Each test has a folder to run in, with a home and a cache of its own."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cache = self.folder / "cache"
        self.env = {name: value for name, value in os.environ.items() if name != "XDG_CACHE_HOME"}
        self.env.update(HOME=str(self.folder), POLY_CACHE_DIR=str(self.cache), POLY_DEVICE=DEVICE)

    def start(self, *words: str) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        return subprocess.Popen([POLYC, *words], cwd=self.folder, env=self.env, stdout=pipe, stderr=pipe, text=True)

    def finish(self, process: subprocess.Popen[str], status: int = 0) -> str:
        """Gives all that it printed."""
        out, errors = process.communicate()
        self.assertEqual(process.returncode, status, out + errors)
        return errors + out

    def polyc(self, *words: str, status: int = 0) -> str:
        return self.finish(self.start(*words), status)
