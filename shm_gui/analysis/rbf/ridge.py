"""Ridge regression on Φ for many λ at once, with its leave-one-out outputs in closed form."""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.rbf.kernel import Spectrum, chunks
from shm_gui.model.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class RidgePath:
    """Outputs at the training rows have shape (row, λ, output)."""

    weights: FloatArray
    """Shape (centre, λ, output)."""
    fitted: FloatArray
    row_left_out: FloatArray
    """Refitted without the row's equation, its Gaussian staying in the network."""
    both_left_out: FloatArray
    """Refitted without the row's equation and without its Gaussian."""


def ridge_path(spectrum: Spectrum, targets: FloatArray, lambdas: FloatArray) -> RidgePath:
    """Solve w = (ΦᵀΦ + λI)⁻¹Φᵀy for targets y of shape (row, output).

    With A = ΦᵀΦ + λI, h = diag(ΦA⁻¹Φ) and b = diag(A⁻¹Φ), leaving out equation i turns its
    residual r into r/(1 − h) and its own weight into w − br/(1 − h). Forcing that weight to zero
    then lowers the output by the weight times λb / ((1 − h)² + λb²).
    """
    basis, eigenvalues = spectrum.basis, spectrum.eigenvalues[:, None]
    inverse = 1 / (eigenvalues**2 + lambdas)
    gain = eigenvalues * inverse
    projected = (basis.T @ targets)[:, None, :]

    def expand(matrix: FloatArray, filters: FloatArray) -> FloatArray:
        return np.tensordot(matrix, filters[:, :, None] * projected, 1)

    both = np.hstack([gain, inverse])
    diagonals = np.vstack([np.square(basis[some]) @ both for some in chunks(*basis.shape)])
    leverage, coupling = np.split(diagonals[:, :, None], 2, axis=1)
    slack, penalty = 1 - leverage, lambdas[:, None]

    fitted = expand(basis, gain)
    residual = (targets[:, None, :] - fitted) / slack
    row_left_out = targets[:, None, :] - residual
    own_weight = expand(basis, inverse) - coupling * residual
    own_share = own_weight * penalty * coupling / (slack**2 + penalty * coupling**2)
    return RidgePath(
        expand(spectrum.to_weights, gain), fitted, row_left_out, row_left_out - own_share
    )
