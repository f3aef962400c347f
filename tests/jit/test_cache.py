"""The JIT's cache, through `polyc run`."""

import os
import resource
import shutil
import signal
import stat
import subprocess
import unittest
from pathlib import Path

from fixture import DEVICE, POLYC, PolycCase

RUN = ("run", "main.poly", "--space=1")
on_cpu = unittest.skipUnless(DEVICE == "cpu", "it is about the host compiler")


class Cache(PolycCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "main.poly").write_text("mod part; #[kernel] fn f(out: &mut u8) { *out = part::value(200); }")
        self.set_module("x + 1")

    def set_module(self, body: str) -> None:
        """Its time is always the same, so that only its content can tell."""
        module = self.folder / "part.poly"
        module.write_text(f"pub fn value(x: u8) -> u8 {{ {body} }}")
        os.utime(module, (0, 0))

    def entries(self) -> dict[Path, int]:
        """An entry that is made again is a new file."""
        return {path: path.stat().st_ino for path in self.cache.rglob("*") if path.is_file()}

    def assert_gives(self, value: int, *options: str) -> str:
        text = self.polyc(*RUN, *options)
        self.assertIn(f"= [{value}]", text)
        return text

    def test_a_hit_makes_nothing_again_and_repeats_the_warnings(self) -> None:
        self.set_module("let unused = 1; x")
        first = self.assert_gives(200)
        entries = self.entries()
        self.assertEqual(len(entries), 2)
        self.assertIn("part.poly:1:33: warning", first)
        self.assertEqual(self.assert_gives(200), first)
        self.assertEqual(self.entries(), entries)
        self.polyc(*RUN, "-Werror", status=1)

    def test_modules_are_part_of_the_key(self) -> None:
        self.assert_gives(201)
        self.set_module("x + 2")
        self.assert_gives(202)
        (self.folder / "part").mkdir()
        (self.folder / "part" / "mod.poly").write_text("")
        self.assertIn("has two files", self.polyc(*RUN, status=1))
        shutil.rmtree(self.folder / "part")
        (self.folder / "part.poly").unlink()
        self.assertIn("file not found", self.polyc(*RUN, status=1))

    def test_options_are_part_of_the_key(self) -> None:
        self.set_module("x + 100")
        self.assert_gives(44)
        self.assertIn("overflow", self.polyc(*RUN, "--overflow-checks", status=1))

    @on_cpu
    def test_the_host_compiler_is_part_of_the_key(self) -> None:
        compiler = self.folder / "a;compiler$(x)"
        compiler.write_text(f'#!/bin/sh\nexec {self.env.get("CXX", "c++")} "$@"\n')
        compiler.chmod(0o700)
        self.env["CXX"] = str(compiler)
        self.assert_gives(201)
        compiler.write_text("#!/bin/sh\necho an upgrade; exit 1\n")
        self.assertIn("an upgrade", self.polyc(*RUN, status=1))
        compiler.unlink()
        self.assertIn("need a C++ compiler", self.polyc(*RUN, status=1))

    def test_eight_processes_fill_one_cache(self) -> None:
        for process in [self.start(*RUN) for _ in range(8)]:
            self.assertIn("= [201]", self.finish(process))
        entries = self.entries()
        self.assertEqual(len(entries), 2)
        self.assert_gives(201)
        self.assertEqual(self.entries(), entries)

    def test_a_process_killed_while_it_writes(self) -> None:
        def die_after_100_bytes() -> None:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        killed = subprocess.run([POLYC, *RUN], cwd=self.folder, env=self.env, preexec_fn=die_after_100_bytes)
        self.assertEqual(killed.returncode, -signal.SIGXFSZ)
        [draft] = self.entries()
        self.assertEqual(draft.stat().st_size, 100)
        os.utime(draft, (0, 0))
        self.assert_gives(201)
        self.assertFalse(draft.exists())

    def test_damaged_entries_are_made_again(self) -> None:
        self.assert_gives(201)
        whole = {path: path.read_bytes() for path in self.entries()}
        for damage in ["flip", "cut", "empty", "swap"]:
            damaged = {}
            for (path, own), other in zip(whole.items(), reversed(whole.values()), strict=True):
                flipped = own[:-9] + bytes([own[-9] ^ 1]) + own[-8:]
                damaged[path] = {"flip": flipped, "cut": own[:-9], "empty": b"", "swap": other}[damage]
                path.write_bytes(damaged[path])
            self.assert_gives(201)
            for path, content in damaged.items():
                self.assertNotEqual(path.read_bytes(), content, damage)

    def test_the_entries_used_longest_ago_go_first(self) -> None:
        self.assert_gives(201)
        used = self.entries()
        self.set_module("x + 3")
        self.assert_gives(203, "--overflow-checks")
        self.set_module("x + 1")
        unused = self.entries().keys() - used.keys()
        capacity = sum(path.stat().st_size for path in self.entries()) * 5 // 4
        for path in self.entries():
            os.utime(path, (0, 0) if path in used else (1, 1))
        self.assert_gives(201)

        (self.cache / "notes.txt").write_text("")
        os.utime(self.cache / "notes.txt", (0, 0))
        self.env["POLY_CACHE_SIZE"] = str(capacity)
        self.set_module("x + 2")
        self.assert_gives(202)
        self.assertLessEqual(sum(path.stat().st_size for path in self.entries()), capacity)
        self.assertLessEqual({*used, self.cache / "notes.txt"}, self.entries().keys())
        self.assertTrue(unused - self.entries().keys())

        self.env["POLY_CACHE_SIZE"] = "lots"
        self.assertIn("POLY_CACHE_SIZE is `lots`", self.polyc(*RUN, status=1))

    def test_the_default_folder_is_private(self) -> None:
        del self.env["POLY_CACHE_DIR"]
        self.cache = self.folder / ".cache" / "polyc"
        self.addCleanup(os.umask, os.umask(0))
        self.assert_gives(201)
        self.assertEqual(len(self.entries()), 2)
        for path in [self.cache, *self.cache.rglob("*")]:
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o700 if path.is_dir() else 0o600)

    def assert_distrusted(self) -> None:
        for path in self.entries():
            os.utime(path, (0, 0))
        self.assertIn("is not used, as another user", self.assert_gives(201))
        # Both a hit and a write would have set an entry's time.
        self.assertEqual([path.stat().st_mtime for path in self.entries()], [0, 0])

    def test_a_folder_that_others_can_write_is_not_trusted(self) -> None:
        self.assert_gives(201)
        for folder in [self.cache, *self.cache.iterdir()]:
            folder.chmod(0o777)
            self.assert_distrusted()
            folder.chmod(0o700)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a folder away")
    def test_a_folder_of_another_user_is_not_trusted(self) -> None:
        self.assert_gives(201)
        os.chown(self.cache, 12345, -1)
        self.assert_distrusted()

    def test_with_no_folder_to_write_in(self) -> None:
        nowhere = str(self.folder / "main.poly" / "cache")
        self.env.update(POLY_CACHE_DIR=nowhere, TMPDIR=nowhere)
        self.assertEqual(self.assert_gives(201), "out: u8 (1,) = [201]\n")

    def test_polyc_needs_no_file_beside_it(self) -> None:
        moved = shutil.copy(POLYC, self.folder)
        self.assertIn(b"= [201]", subprocess.check_output([moved, *RUN], cwd=self.folder, env=self.env))
