"""A segmenter that marks objects, corrects drift and finds what is lost. It needs `limber[network]`."""

import os
import pathlib
from typing import Any

from . import _core, _runtime
from ._record import InputError


class Network:
    """SAM 2.1, for the argument `network` of a tracker. Trackers may share one."""

    def __init__(self, folder: str | os.PathLike[str], *, threads: int = 1, is_live: bool = False) -> None:
        """Loads a folder that `fetch` has made.

        Args:
            is_live: Whether it runs beside the tracker, which then never waits for it.
        """
        _runtime.name_onnx_runtime()
        self._arguments = {"folder": folder, "threads": threads, "is_live": is_live}
        self._compiled = _core.Network(folder, threads)
        self._is_live = bool(is_live)

    def __getstate__(self) -> dict[str, Any]:
        return self._arguments

    def __setstate__(self, arguments: dict[str, Any]) -> None:
        Network.__init__(self, **arguments)

    @staticmethod
    def fetch(folder: str | os.PathLike[str], model: str = "facebook/sam2.1-hiera-tiny") -> pathlib.Path:
        """Downloads a size of SAM 2.1 from Hugging Face by name, and writes its graphs to `folder`."""
        try:
            from ._sam2 import write_graphs
        except ModuleNotFoundError as error:
            raise InputError(f"{error}. Run `pip install 'limber[network]'`.") from None
        write_graphs(pathlib.Path(folder), model)
        return pathlib.Path(folder)
