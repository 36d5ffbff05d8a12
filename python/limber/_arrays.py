"""Converts an image that the compiled module cannot read where it lies."""

from typing import Any

import numpy

from ._record import Array, InputError


def _image(value: Any, name: str, most_channels: int) -> Array:
    image = numpy.asarray(value)
    if image.dtype.kind not in "buif" or image.ndim == 0:
        raise TypeError(f"{name} must be an array of numbers, not this {type(value).__name__}")
    if image.ndim == 2 or (image.ndim == 3 and image.shape[2] <= most_channels):
        if 0 < image.size < 2**31:
            return image
        raise InputError(
            f"{name} has the shape {image.shape}. Give an image with fewer than 2^31 values, "
            "and at least one."
        )
    if image.ndim == 3 and image.shape[0] <= most_channels:
        remedy = "Its channels come first: put them last, with numpy.moveaxis(image, 0, -1)."
    elif most_channels == 1:
        remedy = "Give one value for each pixel, as (height, width)."
    else:
        remedy = "Give one picture, as (height, width) or (height, width, channels)."
    raise InputError(f"{name} has the shape {image.shape}. {remedy}")


def _packed(image: Array, dtype: Any) -> Array:
    return numpy.array(image, dtype=numpy.dtype(dtype).name, order="C")


def _fits(image: Array, least: float, most: float) -> bool:
    return bool(least <= image.min() and image.max() <= most)


def _refusal(image: Array, name: str, remedy: str) -> InputError:
    return InputError(f"{name} is {image.dtype} from {image.min():g} to {image.max():g}. {remedy}")


def as_picture(value: Any, name: str) -> Array:
    image = _image(value, name, 4)
    if image.dtype.name in ("uint8", "uint16"):
        return _packed(image, image.dtype)
    # A scale that followed the values could change from frame to frame.
    if image.dtype.kind in "bf" and _fits(image, -0.001, 1.001):
        dtype = "uint16" if image.dtype.kind == "f" and image.ndim == 2 else "uint8"
        return _packed(image.astype("float32").clip(0, 1) * numpy.iinfo(dtype).max + 0.5, dtype)
    raise _refusal(
        image, name, "Give uint8, uint16, or floats from 0 to 1: convert it with astype, or scale it."
    )


def as_depth(value: Any, name: str) -> Array:
    image = _image(value, name, 1)
    if image.dtype.kind == "f":
        return _packed(image, "float32")
    if image.dtype.itemsize > 1 and _fits(image, 0, 65535):
        return _packed(image, "uint16")
    raise _refusal(image, name, "Give metres as floats, or counts of 16 bits with 0 where depth is unknown.")


def as_mask(value: Any, name: str) -> Array:
    image = _image(value, name, 1)
    if image.dtype.kind == "f" and (image != image.round()).any():
        raise _refusal(image, name, "Decide for each pixel, as with `mask > 0.5`.")
    if not _fits(image, 0, 65535):
        raise _refusal(image, name, "Give booleans, or labels from 0 to 65535.")
    return _packed(image, "uint8" if image.max() <= 255 else "uint16")


def as_any_image(value: Any, name: str) -> Array:
    image = _image(value, name, 4)
    if image.dtype.name in ("uint8", "int8", "uint16", "int16", "int32", "float32"):
        return _packed(image, image.dtype)
    return _packed(image, "uint8" if image.dtype.kind == "b" else "float64")
