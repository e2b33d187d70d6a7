"""Long lines reduced to what the screen can show, without losing a single peak."""

from weakref import WeakKeyDictionary

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.presentation import Figure, Range, Series

_LONG = 3000
_BLOCK = 256


class Detail:
    """A series' bounds and, for a long line in order of x, its extremes block by block."""

    def __init__(self, series: Series, log_y: bool) -> None:
        self.x, self.y = np.asarray(series.x), np.asarray(series.y)
        if log_y and not series.right_axis:
            self.y = np.log10(np.where(self.y > 0, self.y, np.nan))
        self.reducible = (
            series.style in ("line", "dashed")
            and len(self.x) > _LONG
            and bool(np.all(self.x[1:] >= self.x[:-1]))
        )
        if self.reducible:
            starts = np.arange(0, len(self.y), _BLOCK)
            self._lows = np.fmin.reduceat(self.y, starts)
            self._highs = np.fmax.reduceat(self.y, starts)
            self.x_range: Range | None = (float(self.x[0]), float(self.x[-1]))
            self.y_range = bounds(np.r_[self._lows, self._highs])
        else:
            self.x_range, self.y_range = bounds(self.x), bounds(self.y)

    def visible(self, x_range: Range, pixels: int) -> tuple[FloatArray, FloatArray]:
        """The points to draw: all that are in view, or each pixel's lowest and highest."""
        if not self.reducible:
            return self.x, self.y
        first, last = np.searchsorted(self.x, np.asarray(x_range, self.x.dtype))
        first, last = max(0, first - 1), min(len(self.x), last + 1)
        per_pixel = (last - first) // max(1, pixels)
        if per_pixel < 3:
            return self.x[first:last], self.y[first:last]
        unit, lows, highs = (
            (_BLOCK, self._lows, self._highs) if per_pixel >= _BLOCK else (1, self.y, self.y)
        )
        # Bins that start at multiples of their width do not shimmer when the view is dragged.
        width, stop = per_pixel // unit, -(-last // unit)
        starts = np.arange(first // unit // width * width, stop, width)
        extremes = np.column_stack(
            [np.fmin.reduceat(lows[:stop], starts), np.fmax.reduceat(highs[:stop], starts)]
        )
        # Going up and down by turns halves the length of line to paint.
        extremes[1::2] = extremes[1::2, ::-1]
        return np.repeat(self.x[starts * unit], 2), extremes.ravel()


def bounds(values: FloatArray) -> Range | None:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if finite.size else None


_details: WeakKeyDictionary[Series, Detail] = WeakKeyDictionary()


def prepare(figure: Figure) -> list[Detail]:
    """Each series' detail. For millions of points, call this first on a worker; it is kept."""
    for series in figure.series:
        if series not in _details:
            _details[series] = Detail(series, figure.log_y)
    return [_details[series] for series in figure.series]
