import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, Literal, TypedDict, Unpack

from . import _native
from ._errors import ArgumentError, CompileWarning
from ._kernel import Kernel
from ._names import python_name
from ._parameters import Overload
from ._records import Record
from ._structs import Struct
from ._types import Type

Path = str | os.PathLike[str]


class Options(TypedDict, total=False):
    schedule: Literal["merged", "split", "regroup", "refill", "pool", "auto"] | None
    fp: Literal["strict", "contract", "fast"] | None
    bodies: Literal["merged", "split"] | None
    tile: int | None
    block: int | None
    cells: int | None
    slots: int | None
    grain: int | None
    items: int | None
    sort: Literal["tile", "adaptive", "launch"] | None
    overflow_checks: bool
    tuning: Path | None


_DEFAULTS = dict.fromkeys(Options.__annotations__) | {"overflow_checks": False}


def _records_in(types: Iterable[Type]) -> Iterator[Record]:
    for each in types:
        if isinstance(each, Record):
            yield each
        yield from _records_in(each._parts())


def _layout(held: Type) -> object:
    cases = [(case.name, case.tag, case.dtype) for case in getattr(held, "cases", {}).values()]
    return held.dtype, cases


class Module:
    """A Poly program, or a module in one.

    Its attributes are its kernels, the modules that hold more, and the structs and enums that those kernels take.
    `module["Option<u32>"]` and `module["blur::rows"]` find them by their Poly names.
    """

    def __init__(self, name: str, source: _native.Source, overloads: Sequence[Overload], depth: int = 0) -> None:
        members: dict[str, Any] = {}
        inner: dict[str, list[Overload]] = {}
        for path, group in groupby(overloads, lambda overload: overload.name):
            head, *rest = path.split("::")[depth:]
            if rest:
                inner.setdefault(head, []).extend(group)
            else:
                members[head] = Kernel(source, list(group))
        self.__modules = {head: Module(f"{name}::{head}", source, held, depth + 1) for head, held in inner.items()}

        # Types of one name from different modules are each found through a kernel that takes them.
        namesakes: dict[str, list[Record]] = {}
        for record in _records_in(param.type for overload in overloads for param in overload.params):
            namesakes.setdefault(record.name, []).append(record)
        types = {
            key: first
            for key, (first, *rest) in namesakes.items()
            if all(_layout(first) == _layout(each) for each in rest)
        }

        classes: dict[str, dict[tuple[str, ...], Struct]] = {}
        for struct in (struct for overload in overloads for struct in overload.structs.values()):
            fields = tuple(field for field, _, _ in struct.fields)
            classes.setdefault(struct.type_name.partition("<")[0], {})[fields] = struct
        structs = {key: next(iter(each.values())).make_class() for key, each in classes.items() if len(each) == 1}

        self.__name = name
        self.__members = structs | types | self.__modules | members
        self.__doc__ = "\n\n".join([f"The kernels of {name}.", *map(str, overloads)])
        for key, member in self.__members.items():
            if key.isidentifier():
                vars(self)[key] = member
                vars(self).setdefault(python_name(key), member)

    def __getitem__(self, name: str) -> Any:
        head, separator, rest = name.partition("::")
        if separator and head in self.__modules:
            return self.__modules[head][rest]
        if name not in self.__members:
            raise KeyError(self.__lacks(name))
        return self.__members[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__members)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name if name.startswith("_") else self.__lacks(name), name=name, obj=self)

    def __repr__(self) -> str:
        return f"<polyc module {self.__name}: {', '.join(self)}>"

    def __lacks(self, name: str) -> str:
        names = ", ".join(self) or "none"
        return f"{self.__name} has no kernel, or type that a kernel takes, named `{name}`; it has {names}"


def _build(path: Path, text: bytes | None, options: Options) -> Module:
    if unknown := options.keys() - _DEFAULTS.keys():
        raise ArgumentError(f"there is no option `{min(unknown)}`; there are {', '.join(_DEFAULTS)}")
    given: dict[str, object] = {**_DEFAULTS, **options}
    if not isinstance(given["overflow_checks"], bool):
        raise ArgumentError("`overflow_checks` must be True or False")
    if (tuning := options.get("tuning")) is not None:
        given["tuning"] = os.fsencode(tuning)
    source = _native.Source(os.fsencode(path), text, given)
    for warning in source.warnings():
        warnings.warn(warning.rstrip(), CompileWarning, stacklevel=3)
    return Module(os.fsdecode(path), source, [Overload(*each) for each in enumerate(source.describe())])


def load(path: Path, **options: Unpack[Options]) -> Module:
    """Checks a Poly file and its modules, and raises `CompileError` if they have errors.

    A kernel is compiled for a device when it first runs there. Both steps are cached on disk, in `POLY_CACHE_DIR` if
    that is set. After an edit, load the file again.

    schedule, fp, and the parts of a plan: for the kernels that name none.
    overflow_checks: makes integer overflow a fault.
    tuning: a file from `Tuning.save` or `polyc tune`.
    """
    return _build(path, None, options)


def compile(source: str, path: Path = "source.poly", **options: Unpack[Options]) -> Module:
    """As `load`, as if the file `path` held `source`. Its modules are looked for beside that."""
    if not isinstance(source, str):
        raise ArgumentError(f"`source` must be Poly text, but is of type {type(source).__name__}; `load` takes a file")
    return _build(path, source.encode(errors="surrogatepass"), options)
