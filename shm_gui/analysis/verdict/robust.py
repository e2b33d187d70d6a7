"""Quantiles over the traces that were measured soundly."""

import numpy as np

from shm_gui.model.arrays import BoolArray, FloatArray


def typical(values: FloatArray, usable: BoolArray, quantile: float = 0.5) -> FloatArray:
    """A quantile of the usable values along the first axis, or zero where none is usable."""
    counts = np.broadcast_to(usable.sum(axis=0, keepdims=True), (1, *values.shape[1:]))
    ordered = np.sort(np.where(usable, values, np.inf), axis=0)
    place = quantile * (counts - 1)
    below, above = (
        np.where(counts > 0, np.take_along_axis(ordered, side(place).astype(np.intp), axis=0), 0)
        for side in (np.floor, np.ceil)
    )
    return np.asarray((below + (above - below) * (place % 1))[0], values.dtype)
