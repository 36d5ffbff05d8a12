"""The commands of an installed package, and where it finds ONNX Runtime.

It is also installed outside the package, as `_limber_runtime`, so that `limber` starts without NumPy.
"""

import os
import sys
from importlib.util import find_spec


def _folder_of(package: str) -> str | None:
    spec = find_spec(package)
    return os.path.dirname(spec.origin) if spec and spec.origin else None


def name_onnx_runtime() -> None:
    """Points limber to the library in the package `onnxruntime`, unless the user has named another."""
    if folder := _folder_of("onnxruntime"):
        for name in os.listdir(os.path.join(folder, "capi")):
            if name.startswith("libonnxruntime."):
                os.environ.setdefault("LIMBER_ONNXRUNTIME", os.path.join(folder, "capi", name))


def run_limber() -> None:
    name_onnx_runtime()
    os.execv(f"{_folder_of('limber')}/bin/limber", ["limber", *sys.argv[1:]])


def fetch_network() -> None:
    import argparse

    import limber

    parser = argparse.ArgumentParser(description="Downloads SAM 2.1 tiny, for `limber track --network DIR`.")
    parser.add_argument("folder", metavar="DIR")
    try:
        limber.Network.fetch(parser.parse_args().folder)
    except (limber.InputError, OSError) as error:
        parser.exit(1, f"{error}\n")
