"""What the plain values of the package have in common."""

import dataclasses
import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy
import numpy.typing

Array: TypeAlias = numpy.typing.NDArray[Any]
ArrayLike: TypeAlias = numpy.typing.ArrayLike
Path: TypeAlias = str | os.PathLike[str]
Box: TypeAlias = Sequence[float]
# A field that takes any numbers, and that holds an array when limber has filled it.
Numbers: TypeAlias = Array | Any


class InputError(ValueError):
    """Input that limber cannot use. The message gives the cause and the remedy."""


def _plain(value: Any) -> Any:
    """As lists, with a word for each NaN, which unlike that is equal to itself."""
    if isinstance(value, numpy.ndarray) and value.dtype.kind == "f":
        return numpy.where(numpy.isnan(value), numpy.array("nan", dtype=object), value).tolist()
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _brief(value: Any) -> str:
    shape = getattr(value, "shape", None)
    if isinstance(shape, tuple):
        is_short = shape in ((), (3,), (4,))
        return repr(value.tolist()) if is_short else f"<array {'x'.join(map(str, shape))}>"
    if isinstance(value, list | tuple) and len(value) > 6:
        return f"<{len(value)} items>"
    return repr(value)


class Record:
    """A dataclass that compares its arrays by value, and prints in a line."""

    __slots__ = ()

    def __setstate__(self: Any, state: tuple[None, dict[str, Any]]) -> None:
        """What an earlier release has not pickled gets its default."""
        for field in dataclasses.fields(self):
            if field.name in state[1]:
                setattr(self, field.name, state[1][field.name])
            else:
                factory = field.default_factory
                setattr(self, field.name, field.default if factory is dataclasses.MISSING else factory())

    def __eq__(self: Any, other: object) -> bool:
        return type(other) is type(self) and all(
            _plain(getattr(self, field.name)) == _plain(getattr(other, field.name))
            for field in dataclasses.fields(self)
            if field.compare
        )

    def __repr__(self: Any) -> str:
        shown = []
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            is_empty = getattr(value, "shape", None) == (0,) or _brief(value).startswith("<array 0x")
            if field.repr and not is_empty and _brief(value) not in (repr(field.default), "[]", "{}"):
                shown.append(f"{field.name}={_brief(value)}")
        return f"{type(self).__name__}({', '.join(shown)})"
