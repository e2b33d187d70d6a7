"""The RBF selection as one would write it with scikit-learn: a RidgeCV for each σ.

As a script: `ridgecv_peer.py TABLE STATE GRID.npz` prints a label for each row of the other states.
"""

import json
import sys

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel


def select(scaled, classes, sigmas, lambdas, allowed):
    """The chosen σ and λ. Ties in leave-one-out errors go to the fewest training errors."""
    one_class = not classes.any()
    targets, threshold = 1.0 - 2 * classes, 0.95 if one_class else 0.0

    def excess(outputs):
        return np.maximum((classes != (outputs < threshold).T).sum(axis=-1) - allowed, 0)

    def design(sigma):
        return rbf_kernel(scaled, gamma=0.5 / sigma**2)

    ridge = RidgeCV(lambdas, fit_intercept=False, scoring="r2", store_cv_results=True)
    errors = np.array([excess(ridge.fit(design(each), targets).cv_results_) for each in sigmas])
    tied = [(sigmas[row], lambdas[column]) for row, column in np.argwhere(errors == errors.min())]

    def rank(choice):
        training = 0
        if errors.min():
            training = excess(fitted(design(choice[0]), targets, choice[1]))
        return training, choice[0] if one_class else -choice[0], -choice[1]

    return min(tied, key=rank)


def fitted(design, targets, penalty, at=None):
    normal = design.T @ design + penalty * np.eye(len(design))
    return (design if at is None else at) @ np.linalg.solve(normal, design.T @ targets)


if __name__ == "__main__":
    path, state, grid = sys.argv[1:]
    table = np.loadtxt(path, str, delimiter=",", skiprows=1)
    rows, trained = table[:, 1:].astype(float), table[:, 0] == state
    rows = (rows - rows[trained].mean(axis=0)) / rows[trained].std(axis=0)
    sigma, penalty = select(rows[trained], np.zeros(trained.sum()), **np.load(grid))
    matrix = rbf_kernel(rows, rows[trained], gamma=0.5 / sigma**2)
    outputs = fitted(matrix[trained], np.ones(trained.sum()), penalty, matrix[~trained])
    print(json.dumps(np.where(outputs < 0.95, "novel", state).tolist()))
