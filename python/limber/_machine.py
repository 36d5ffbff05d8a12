"""What the objects that can be moved on and copied have in common."""

import threading
from typing import Any, TypeVar

Self = TypeVar("Self", bound="Machine")


class Machine:
    """Holds a compiled object, which one thread at a time may use."""

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled
        self._lock = threading.Lock()

    @classmethod
    def _of(cls: type[Self], compiled: Any) -> Self:
        machine = cls.__new__(cls)
        Machine.__init__(machine, compiled)
        return machine

    def __repr__(self: Any) -> str:
        return f"<limber.{type(self).__name__} of {len(self.shape.vertices)} vertices>"

    def __copy__(self: Self) -> Self:
        return self.copy()

    def __deepcopy__(self: Self, memo: object) -> Self:
        return self.copy()

    def copy(self: Self) -> Self:
        """One that goes its own way from here."""
        with self._lock:
            return self._of(self._compiled.copy())
