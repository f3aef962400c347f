"""What concerns the whole process: where NVRTC is, and work that is still on a GPU."""

import atexit
import os
import sys

from . import _native
from ._errors import Error


def synchronize() -> None:
    """Waits for all work on the GPUs that kernels have run on, prints what they printed, and raises a pending `Fault`.

    The GPU is usable again afterwards. On the CPU, `run` itself raises.
    """
    _native.synchronize()


def _end_worker_if_faulted() -> None:
    if isinstance(sys.exception(), KeyboardInterrupt):
        return
    try:
        synchronize()
    except Error as error:
        print(end="", flush=True)
        print(f"polyc: the process ended without hearing of this: {error}", file=sys.stderr, flush=True)
        os._exit(1)


def watch_worker_exit() -> None:
    """A forked worker of `multiprocessing` skips the handlers of `exit`, where the runtime reports a lost fault."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.parent_process() and multiprocessing.get_start_method() != "spawn":
        # After all the other finalizers, such as those that flush its queues.
        multiprocessing.util.Finalize(None, _end_worker_if_faulted, exitpriority=-sys.maxsize)


atexit.register(_native.wait_for_abandoned_steps)
for _folder in sys.path:
    if isinstance(_folder, str) and os.path.isabs(_folder):
        _native.add_package_folder(os.fsencode(_folder))
