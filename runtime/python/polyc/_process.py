"""What concerns the whole process: where NVRTC is, and work that is still on a GPU."""

import atexit
import os
import sys

from . import _native
from ._errors import Error, Fault


def synchronize() -> None:
    """Waits for all work on the GPUs that kernels have run on, prints what they printed, and raises a pending `Fault`.

    A stream keeps its first fault until then, and is usable again afterwards. On the CPU, `run` itself raises.
    """
    _native.synchronize()


def _report_pending_fault(importer: int) -> None:
    if os.getpid() != importer:  # CUDA doesn't survive a fork.
        return
    try:
        synchronize()
    except Fault as fault:
        print(f"polyc.Fault, which no polyc.synchronize() raised: {fault}", file=sys.stderr)
    except Error as error:
        print(f"polyc: {error}", file=sys.stderr)


atexit.register(_report_pending_fault, os.getpid())
for _folder in sys.path:
    if isinstance(_folder, str) and os.path.isabs(_folder):
        _native.add_package_folder(os.fsencode(_folder))
