import inspect
from collections.abc import Callable, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

from . import _native
from ._errors import ArgumentError, Error
from ._frameworks import device_ordinal
from ._names import python_name
from ._parameters import Overload, Parameter
from ._structs import Flattener
from ._tuning import Tuning
from ._types import Type

_OPTIONS = ("space", "limit", "stream", "device")

_LAUNCH_DOC = """\
Arguments go by position or by name. Arrays are used where they lie, and their dtypes choose the overload.
Ragged rows are a tuple of two: `(values, offsets)`.

space: a number of cells, or a shape whose last axis is x. By default, that of the per-cell arguments.
limit: one integer in an array or a `Scalar`. Only so many of the first cells run, as it says when the launch does.
stream: a CUDA stream of any framework, or its address. By default, the current one of the arrays' framework.
device: "cpu", "cuda" for the current GPU, or "cuda:N", for a kernel that takes no array.

On the CPU, the launch is over when the call returns, which raises its `Fault`. On a GPU it is only queued, and
a later launch or `polyc.synchronize()` raises that."""


class Kernel:
    """A `#[kernel]` function, with all its overloads. `kernel["f32"]` is one of them alone.

    It has `run`, or if it is `unsafe` or takes a `&mut [T]` or `&mut Grid`, only `run_unchecked`: the caller vouches
    for the launch.
    """

    name: str
    """With its modules, as in `blur::rows`."""
    run: Callable[..., None]
    run_unchecked: Callable[..., None]

    def __init__(self, source: _native.Source, overloads: Sequence[Overload]) -> None:
        self.name = overloads[0].name
        self._source, self._overloads = source, overloads
        self._signature = _native.Signature(source, list(overloads))
        self.__doc__ = "\n\n".join(filter(None, ["\n".join(map(str, overloads)), overloads[0].doc]))
        self._flatten = Flattener(self.name, [name for name, _, _ in overloads[0].declared], overloads[0].structs)
        self._method = "run_unchecked" if overloads[0].is_unchecked else "run"
        setattr(self, self._method, self._make_launcher())

    @property
    def overloads(self) -> list[tuple[str, ...]]:
        """The type arguments of each."""
        return [overload.type_args for overload in self._overloads]

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """By name, in order, and without `&Space`. A struct of buffers is given by its fields, as in "tables.xs"."""
        return {param.name: param for param in self._only_overload().params}

    def plan(self, device: object = None) -> dict[str, str | int | None]:
        """Its schedule and every part of its plan, as the options of `load` that ask for just that plan.

        device: as `run` takes it. Tuning gives each device a plan of its own.
        """
        return self._source.plan(self._only_overload().number, device_ordinal(device))

    def tune(self, /, *args: Any, **kwargs: Any) -> Tuning:
        """Finds the fastest plan on the arguments of `run`, which it leaves as they were, and uses it from now on.

        time_limit: the seconds after which it ends, with the best plan so far.
        """
        if self._overloads[0].structs:
            args, kwargs = self._flatten(args, kwargs)
        is_argument = self._overloads[0].positions.get("time_limit", -1) >= len(args)
        seconds = None if is_argument else kwargs.pop("time_limit", None)
        if seconds is not None and (isinstance(seconds, bool) or not isinstance(seconds, Real)):
            raise ArgumentError(f"`time_limit` is {seconds!r}, but must be a number of seconds")
        return Tuning(self._signature.tune(args, kwargs, None if seconds is None else float(seconds)))

    def __getitem__(self, type_args: str | Type | tuple[str | Type, ...]) -> "Kernel":
        given = type_args if isinstance(type_args, tuple) else (type_args,)
        names = tuple(each.name if isinstance(each, Type) else each for each in given)
        if names not in self.overloads:
            raise Error(f"kernel `{self.name}` has no overload for {names}; it has {self.overloads}")
        return Kernel(self._source, [self._overloads[self.overloads.index(names)]])

    def __getattr__(self, name: str) -> Any:
        if name == "run":
            raise AttributeError(
                f"kernel `{self.name}` has only `run_unchecked`, since it is `unsafe` or takes `&mut [T]` "
                "or `&mut Grid`"
            )
        if name == "run_unchecked":
            raise AttributeError(f"kernel `{self.name}` is free of races, so it has `run` and no `run_unchecked`")
        raise AttributeError(f"a kernel has no attribute `{name}`", name=name, obj=self)

    def __repr__(self) -> str:
        return f"<polyc kernel {' | '.join(map(str, self._overloads))}>"

    def _only_overload(self) -> Overload:
        if len(self._overloads) > 1:
            raise Error(f"kernel `{self.name}` is generic; index it with one of {self.overloads}")
        return self._overloads[0]

    def _make_launcher(self) -> Callable[..., None]:
        launch, flatten = self._signature.launch, self._flatten

        def launch_as_given(*args: Any, **kwargs: Any) -> None:
            launch(args, kwargs)

        def launch_with_structs(*args: Any, **kwargs: Any) -> None:
            launch(*flatten(args, kwargs))

        launcher = launch_with_structs if self._overloads[0].structs else launch_as_given
        launcher.__name__ = self._method
        launcher.__qualname__ = f"{self.name.replace('::', '.')}.{self._method}"
        launcher.__doc__ = f"{self.__doc__}\n\n{_LAUNCH_DOC}"
        launcher.__signature__ = self._python_signature()  # type: ignore[attr-defined]
        return launcher

    def _python_signature(self) -> inspect.Signature:
        shown: dict[str, inspect.Parameter] = {}
        for params in zip(*(overload.declared for overload in self._overloads), strict=True):
            name = python_name(params[0][0])
            while name in shown or not name.isidentifier():
                name = f"_{len(shown)}" if not name.isidentifier() else f"{name}_"
            types = " | ".join(dict.fromkeys(annotation for _, annotation, _ in params))
            shown[name] = inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=types)
        for name in _OPTIONS:
            shown.setdefault(name, inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None))
        return inspect.Signature(list(shown.values()), return_annotation=None)
