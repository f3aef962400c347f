"""A write that fails, or a kill in the middle of one, leaves the earlier files whole."""

import json
import resource
import signal
import subprocess
from pathlib import Path

from fixture import POLYC, PolycCase

SOURCE = "#[kernel] fn f(x: u8, small: &mut u8, large: &mut u32) { *small = x; *large = 1; } #[test] fn t() {}"
RUN = ("run", "main.poly", "--device=cpu", "--space=100000", "--out", "small=small.npy", "--out", "large=large.npy")


class Writing(PolycCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "main.poly").write_text(SOURCE)

    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.glob("[!.]*") if path.is_file()}

    def limited(self, size: int, words: tuple[str, ...], *, is_killed: bool) -> subprocess.CompletedProcess[str]:
        """A write that would make a file larger than `size` kills the process, or fails as on a full disk."""

        def limit() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL if is_killed else signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        command = [POLYC, *words]
        return subprocess.run(command, cwd=self.folder, env=self.env, preexec_fn=limit, capture_output=True, text=True)

    def assert_is_all_or_nothing(self, size: int, name: str, *words: str) -> None:
        """The command would change some files, of which `name` is the first to pass `size`."""
        before = self.contents()
        failed = self.limited(size, words, is_killed=False)
        self.assertEqual(failed.returncode, 1)
        self.assertRegex(failed.stderr, f"can't write `.*{name}`")
        self.assertEqual(list(self.folder.glob(".polyc-*")), [])
        self.assertEqual(self.limited(size, words, is_killed=True).returncode, -signal.SIGXFSZ)
        self.assertIn(size, [draft.stat().st_size for draft in self.folder.glob(".polyc-*/draft")])
        self.assertEqual(self.contents(), before)
        self.polyc(*words)
        self.assertNotEqual(self.contents(), before)

    def test_generated_code_and_its_depfile(self) -> None:
        build = ("main.poly", "--depfile", "main.d")
        self.polyc(*build)
        sizes = {path.name: len(content) for path, content in self.contents().items()}
        (self.folder / "main.poly").write_text(SOURCE.replace("fn f", "fn g"))
        # The header is written first, and in full.
        self.assertLess(sizes["main.poly.h"], sizes["main.poly.cu"])
        self.assert_is_all_or_nothing(sizes["main.poly.h"], "main.poly.cu", *build)

    def test_outputs_of_a_run(self) -> None:
        self.polyc(*RUN, "x=1")
        self.assert_is_all_or_nothing(200_000, "large.npy", *RUN, "x=2")

    def test_a_tuning_file(self) -> None:
        tune = ("tune", "main.poly", "x=1", "--device=cpu", "--space=1", "-o", "plans.json")
        self.polyc(*tune)
        plans = json.loads((self.folder / "plans.json").read_text())
        plans["kernels"] = [plans["kernels"][0] | {"card": f"card {number}"} for number in range(2000)]
        (self.folder / "plans.json").write_text(json.dumps(plans))
        self.assert_is_all_or_nothing(200_000, "plans.json", *tune)

    def with_disk_of(self, size: str, *command: str) -> subprocess.CompletedProcess[str]:
        """The folder `disk` is a tmpfs, which that one command alone sees. What it leaves there is listed."""
        (self.folder / "disk").mkdir(exist_ok=True)
        script = f'mount -t tmpfs -o size={size} none disk && echo mounted && "$@" && find disk -type f'
        words = ["unshare", "-rm", "sh", "-c", script, "sh", *command]
        done = subprocess.run(words, cwd=self.folder, env=self.env, capture_output=True, text=True)
        if not done.stdout.startswith("mounted"):
            self.skipTest("a tmpfs can't be mounted here")
        return done

    def test_a_cache_on_a_full_disk_is_done_without(self) -> None:
        self.env["POLY_CACHE_DIR"] = str(self.folder / "disk" / "cache")
        done = self.with_disk_of("4k", POLYC, *RUN, "x=1")
        self.assertEqual(done.returncode, 0, done.stderr)
        # The C++ fits. Of the library, not even a draft is left.
        self.assertRegex(done.stdout, r"\Amounted\ndisk/cache/.*/[0-9a-f]{32}\n\Z")
        self.assertTrue((self.folder / "large.npy").exists())

    def test_a_compiler_that_fills_the_disk_is_no_internal_error(self) -> None:
        compiler = self.folder / "compiler"
        compiler.write_text('#!/bin/sh\ncd "$TMPDIR"; head -c 2M /dev/zero > a.o || echo error: full; rm a.o; exit 1')
        compiler.chmod(0o700)
        self.env.update(TMPDIR=str(self.folder / "disk"), CXX=str(compiler))
        for words in [(*RUN, "x=1"), ("test", "main.poly", "--device=cpu")]:
            failed = self.with_disk_of("1m", POLYC, *words)
            self.assertEqual(failed.returncode, 1, failed.stderr)
            self.assertRegex(failed.stderr, "can't write in `.*disk.*`: No space left")
