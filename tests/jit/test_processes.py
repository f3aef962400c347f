"""Nothing that polyc starts outlives it, and Ctrl-C is no failure of a compiler's."""

import os
import select
import signal
import subprocess

from fixture import POLYC, PolycCase

SOURCE = "#[kernel] fn f(y: &mut u8) { *y = 1; } #[test] fn t() {}"
RUN = ("run", "main.poly", "--device=cpu", "--space=1")
TEST = ("test", "main.poly", "--device=cpu")

# It and its child hold the pipe `alive` open. The child ignores every signal that it can.
STUBBORN = "(trap '' INT TERM HUP; echo started; exec sleep 60) > alive &\nwait\n"


class Processes(PolycCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "main.poly").write_text(SOURCE)
        os.mkfifo(self.folder / "alive")
        self.env["TMPDIR"] = str(self.folder)

    def write_script(self, name: str, text: str) -> str:
        script = self.folder / name
        script.write_text("#!/bin/sh\n" + text)
        script.chmod(0o700)
        return str(script)

    def errors_after(self, number: int, words: tuple[str, ...], *, to_group: bool = False) -> str:
        """Sends the signal once `STUBBORN` runs, and sees that everything ends."""
        process = subprocess.Popen(
            [POLYC, *words],
            cwd=self.folder,
            env=self.env,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        with (self.folder / "alive").open("rb", buffering=0) as alive:
            self.assertEqual(alive.readline(), b"started\n")
            (os.killpg if to_group else os.kill)(process.pid, number)
            self.assertTrue(select.select([alive], [], [], 30)[0], "a process was left running")
        errors = process.communicate()[1]
        self.assertEqual(process.returncode, -number, errors)
        return errors

    def test_a_test_program_ends_with_polyc(self) -> None:
        program = self.write_script("program", STUBBORN)
        self.env["CXX"] = self.write_script("compiler", f'for output; do :; done; cp "{program}" "$output"')
        for number in [signal.SIGTERM, signal.SIGINT]:
            self.assertEqual(self.errors_after(number, TEST), "")
        self.assertEqual(list(self.folder.glob("polyc-test-*")), [])
        self.errors_after(signal.SIGKILL, TEST)

    def test_a_compiler_ends_with_polyc(self) -> None:
        self.env["CXX"] = self.write_script("compiler", STUBBORN)
        for words in [RUN, TEST]:
            self.errors_after(signal.SIGKILL, words)

    def test_ctrl_c_is_no_error_however_the_compiler_answers_it(self) -> None:
        self.env["CXX"] = self.write_script("compiler", "trap 'exit 1' INT\n" + STUBBORN)
        for words in [RUN, TEST]:
            self.assertEqual(self.errors_after(signal.SIGINT, words, to_group=True), "")

    def test_a_compiler_that_alone_was_interrupted_interrupts_polyc(self) -> None:
        self.env["CXX"] = self.write_script("compiler", "echo 'error: interrupted'; kill -INT $$")
        self.assertEqual(self.polyc(*RUN, status=-signal.SIGINT), "")
