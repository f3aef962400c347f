import os
import warnings

from . import _native


class Tuning:
    """What `Kernel.tune` found. Printing it shows the times of all the plans that were tried."""

    plan: str
    """The fastest, in words."""
    milliseconds: float
    """Zero if the time limit came before any plan was timed."""
    untuned_milliseconds: float
    busy_lanes: float | None
    """The share of a warp's lanes that were busy, from 0 to 1, if it could be measured."""
    untuned_busy_lanes: float | None
    is_complete: bool
    """False if the time limit left plans untried."""

    def __init__(self, result: _native.TuneResult) -> None:
        found = result.describe()
        self._result, self._table = result, str(found["table"])
        self.plan, self.milliseconds = found["plan"], found["milliseconds"]
        self.untuned_milliseconds = found["untuned_milliseconds"]
        self.busy_lanes, self.untuned_busy_lanes = found["busy_lanes"], found["untuned_busy_lanes"]
        self.is_complete = found["is_complete"]
        if found["disagrees"]:
            warnings.warn(f"plans gave different outputs, so cells may race:\n{self}", RuntimeWarning, stacklevel=3)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Adds the winner to a tuning file, which `load(..., tuning=path)` and `polyc --tuning` read."""
        self._result.save(os.fsencode(path))

    def __str__(self) -> str:
        return self._table

    def __repr__(self) -> str:
        return f"<polyc.Tuning {self.plan}: {self.milliseconds:.4g} ms, from {self.untuned_milliseconds:.4g}>"
