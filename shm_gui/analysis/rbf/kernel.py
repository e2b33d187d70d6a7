"""The Gaussian design matrix Φ of a set of rows, decomposed once so that it serves every λ."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.progress import Progress, no_progress

EXACT_ROWS = 2_000
"""Up to this many rows, no part of Φ that is above rounding is ever dropped."""

_NEGLIGIBLE = 1e-7
"""An error in an entry of Φ, whose diagonal is 1, too small to show in any output."""
_SPACING_SAMPLE = 5_000
_BLOCK = 64
_FEWEST_CENTRES = 300
_WORTH_FACTORING = 0.7
"""Past this share of full rank, decomposing Φ itself is quicker than decomposing its factor."""


def squared_distances(rows: FloatArray, others: FloatArray) -> FloatArray:
    """Shape (rows, others)."""
    squares: FloatArray = rows @ (-2 * others.T)
    squares += np.square(rows).sum(axis=1)[:, None]
    squares += np.square(others).sum(axis=1)
    return np.maximum(squares, 0, out=squares)


def gaussians(rows: FloatArray, centres: FloatArray, sigma: float) -> FloatArray:
    """exp(−d²/2σ²), of shape (rows, centres)."""
    exponent = squared_distances(rows, centres)
    exponent *= -0.5 / sigma**2
    # Products of still smaller values are subnormal, which slows linear algebra many times over.
    return np.exp(np.maximum(exponent, -70, out=exponent), out=exponent)


def chunks(count: int, width: int) -> Iterator[slice]:
    """Runs of rows whose matrices of this width stay in the processor's cache."""
    step = max(1, 500_000 // width)
    return (slice(start, start + step) for start in range(0, count, step))


def nearest(
    rows: FloatArray, others: FloatArray, progress: Progress = no_progress
) -> tuple[IntArray, FloatArray]:
    """For each row, the index of the nearest of `others` and the distance to it."""
    halves = np.square(others).sum(axis=1) / 2
    indices = np.empty(len(rows), dtype=np.intp)
    for some in chunks(len(rows), len(others)):
        progress(some.start / len(rows))
        indices[some] = (rows[some] @ others.T - halves).argmax(axis=1)
    return indices, np.linalg.norm(rows - others[indices], axis=1)


def neighbour_distances(rows: FloatArray, progress: Progress = no_progress) -> FloatArray:
    """How far each row lies from the nearest other; of a large table, an even sample of them."""
    sample = np.arange(0, len(rows), -(-len(rows) // _SPACING_SAMPLE))
    found = []
    for some in chunks(len(sample), len(rows)):
        progress(some.start / len(sample))
        squares = squared_distances(rows[sample[some]], rows)
        squares[np.arange(len(squares)), sample[some]] = np.inf
        found.append(squares.min(axis=1))
    return np.asarray(np.sqrt(np.concatenate(found)))


def rank_limit(rows: int) -> int:
    """The rank at which one decomposition costs what that of `EXACT_ROWS` rows does."""
    return min(rows, max(_FEWEST_CENTRES, int((EXACT_ROWS**3 / rows) ** 0.5)))


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Φ = basis @ basis.T, where the columns of `basis` are orthogonal."""

    basis: FloatArray
    """Shape (row, rank): the eigenvectors, each times the root of its eigenvalue."""
    eigenvalues: FloatArray
    centres: IntArray
    """The rows whose Gaussians span the basis."""
    to_weights: FloatArray
    """Shape (centre, rank): basis = Φ[:, centres] @ to_weights."""


def decompose(rows: FloatArray, sigma: float, progress: Progress = no_progress) -> Spectrum:
    """Eigenpairs of Φ. Wide Gaussians give a Φ of low rank, which is then never formed.

    Past `EXACT_ROWS`, the rank is limited and the result may only approximate Φ.
    """
    count = len(rows)
    exact = count <= EXACT_ROWS
    factor, centres, to_weights, complete = _factorise(rows, sigma, exact, progress)
    if exact and not complete:
        eigenvalues, vectors = np.linalg.eigh(gaussians(rows, rows, sigma))
        first = np.searchsorted(eigenvalues, _NEGLIGIBLE)
        eigenvalues, vectors = eigenvalues[first:], vectors[:, first:]
        roots = np.sqrt(eigenvalues)
        return Spectrum(vectors * roots, eigenvalues, np.arange(count), vectors / roots)
    eigenvalues, rotation = np.linalg.eigh(factor @ factor.T)
    progress(0.7)
    return Spectrum(factor.T @ rotation, eigenvalues, centres, to_weights @ rotation)


def _factorise(
    rows: FloatArray, sigma: float, exact: bool, progress: Progress
) -> tuple[FloatArray, IntArray, FloatArray, bool]:
    """Blocked Cholesky with pivots drawn in proportion to what is still unexplained of each row.

    Returns F (rank, row) with Φ ≈ F.T @ F, the pivot rows, the M of F.T = Φ[:, pivots] @ M, and
    whether Φ was exhausted before the rank reached its limit.
    """
    limit = int(_WORTH_FACTORING * len(rows)) if exact else rank_limit(len(rows))
    random = np.random.default_rng(0)
    factor = np.empty((limit, len(rows)))
    unexplained = np.ones(len(rows))
    centres = np.empty(0, dtype=np.intp)
    to_weights = np.empty((0, 0))
    rank = 0
    while rank < limit and unexplained.max() > _NEGLIGIBLE:
        progress(0.4 * rank / limit)
        # The fall only slows, so at this pace the limit comes first and Φ is decomposed whole.
        if exact and unexplained.mean() > 3 * _NEGLIGIBLE ** (rank / limit):
            break
        lottery = random.exponential(size=len(rows)) / np.maximum(unexplained, 1e-30)
        pivots = np.argsort(lottery)[:_BLOCK]
        known = factor[:rank, pivots]
        block = gaussians(rows[pivots], rows, sigma)
        block -= known.T @ factor[:rank]
        core = block[:, pivots]
        unexplained[pivots] = core.diagonal()  # Or rounding could draw a spent pivot for ever.
        values, vectors = np.linalg.eigh(core)
        # Dividing by a direction much weaker than what remains elsewhere would magnify rounding.
        keep = np.flatnonzero(values > 1e-3 * max(unexplained.max(), _NEGLIGIBLE))
        keep = keep[rank - limit :]
        mix = vectors[:, keep] / np.sqrt(values[keep])
        added = np.matmul(mix.T, block, out=factor[rank : rank + len(keep)])
        unexplained -= np.einsum("kr,kr->r", added, added)
        to_weights = np.block(
            [[to_weights, -to_weights @ (known @ mix)], [np.zeros((len(pivots), rank)), mix]]
        )
        centres = np.concatenate([centres, pivots])
        rank += len(keep)
    return factor[:rank], centres, to_weights, bool(unexplained.max() <= _NEGLIGIBLE)
