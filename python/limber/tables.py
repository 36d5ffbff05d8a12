"""Results as pandas tables."""

from __future__ import annotations

import json
import pathlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy

from ._record import InputError, Path
from .results import Result

if TYPE_CHECKING:
    import pandas

_COLUMNS = {
    "frames": ["frame", "time", "object", "status", "confidence"],
    "points": ["frame", "id", "object", "u", "v", "visible"],
    "parameters": ["frame", "object", "name", "value"],
    "strain": ["frame", "id", "object", "du", "dv", "e_uu", "e_vv", "e_uv", "visible"],
}


class Tables(NamedTuple):
    """The tables of the command line's result, with the same columns. One that does not apply has no rows."""

    frames: pandas.DataFrame
    points: pandas.DataFrame
    parameters: pandas.DataFrame
    strain: pandas.DataFrame


def _point_columns(result: Result) -> dict[str, Any]:
    count = len(result.ids)
    columns = dict(
        frame=numpy.full(count, result.frame),
        id=result.ids.astype("int64"),
        object=numpy.full(count, result.label),
        u=result.pixels[:, 0],
        v=result.pixels[:, 1],
        visible=result.visible,
    )
    if result.has_depth:
        columns.update(zip("xyz", result.positions.T))
    columns["uncertainty"] = result.uncertainty
    if result.pixel_size_m:
        columns |= {f"{name}_m": columns[name] * result.pixel_size_m for name in ("u", "v", "uncertainty")}
    return columns


def _strain_columns(result: Result) -> dict[str, Any]:
    points = _point_columns(result)
    every = {name: points[name] for name in ("frame", "id", "object", "visible")}
    every |= result.point_field or {}
    ordered = [*_COLUMNS["strain"], *sorted(every, key=lambda name: name.endswith("_m"))]
    return {name: every[name] for name in ordered}


def _joined(parts: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: numpy.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}


def to_pandas(results: Iterable[Result | Iterable[Result]]) -> Tables:
    """The tables of what a Tracker or a SceneTracker gave in each frame.

    With a generator, only the tables' numbers are kept, and no mesh or mask.
    """
    import pandas

    frames, points, parameters, strains = [], [], [], []
    for outcome in results:
        for result in [outcome] if isinstance(outcome, Result) else outcome:
            row = dict(
                zip(
                    _COLUMNS["frames"],
                    (result.frame, result.time_s, result.label, result.status, result.confidence),
                )
            )
            frames.append(row | result.measures | ({} if result.has_depth else {"parent": result.parent}))
            points.append(_point_columns(result))
            parameters += [(result.frame, result.label, *named) for named in result.parameters.items()]
            if result.point_field is not None:
                strains.append(_strain_columns(result))
    return Tables(
        pandas.DataFrame(frames, columns=None if frames else _COLUMNS["frames"]),
        pandas.DataFrame(_joined(points), columns=None if points else _COLUMNS["points"]),
        pandas.DataFrame(parameters, columns=_COLUMNS["parameters"]),
        pandas.DataFrame(_joined(strains), columns=None if strains else _COLUMNS["strain"]),
    )


def _require_complete(file: pathlib.Path) -> None:
    try:
        summary = dict(json.loads(file.read_bytes()))
    except (TypeError, ValueError) as error:
        raise InputError(f"{file}: is damaged ({error}). Track again, or give incomplete=True.") from None
    if summary.get("format_version", 1) != 1:
        raise InputError(f"{file}: has a format that this limber does not know. Get a newer limber.")
    if not summary.get("complete", True):
        raise InputError(
            f"{file.parent}: the run stopped early ({summary.get('stopped_by')}). Track again, "
            "or give incomplete=True to read the frames that it has."
        )


def _read_table(file: pathlib.Path) -> pandas.DataFrame:
    import pandas

    try:
        # An id is any text, so neither "NA" nor "007" may be taken for something else.
        table = pandas.read_csv(file, converters={"id": str, "name": str}, encoding_errors="replace")
    except ValueError as error:
        raise InputError(f"{file}: is no table of limber's ({error}). Track again.") from None
    if "id" in table and len(table) > 0:
        ids = table["id"].str.replace(r"^'(?=[=+\-@])", "", regex=True)
        table["id"] = ids.astype("int64") if ids.str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all() else ids
    return table.astype({"visible": bool}) if "visible" in table else table


def read_tables(folder: Path, *, incomplete: bool = False) -> Tables:
    """The tables of a folder that `limber track` wrote, or of one with such CSV files.

    Args:
        incomplete: Whether to read a result also if its run stopped early.
    """
    import pandas

    folder = pathlib.Path(folder)
    files = {name: folder / f"{name}.csv" for name in Tables._fields}
    if not files["points"].is_file():
        raise InputError(f"{folder}: has no points.csv. Name the folder that was given as --out.")
    if not incomplete and (folder / "summary.json").exists():
        _require_complete(folder / "summary.json")
    return Tables(
        *(
            _read_table(file) if file.exists() else pandas.DataFrame(columns=_COLUMNS[name])
            for name, file in files.items()
        )
    )
