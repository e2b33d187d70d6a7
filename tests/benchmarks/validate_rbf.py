"""Print the RBF classifiers' record: `python -m tests.benchmarks.validate_rbf`."""

import numpy as np
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, OneClassSVM

from shm_gui.analysis.rbf.classifier import predict
from shm_gui.analysis.rbf.training import RbfSettings, train, training_set
from tests.benchmarks.harness import SHARED_DATA

DATA_SETS = ("iris", "wine", "breast_cancer", "digits")


def labeller(rows, classes, **settings):
    classifier = train(training_set(rows, classes), RbfSettings(**settings))[0].classifier
    return lambda fresh: predict(classifier, fresh).labels


def one_class_cases():
    table = np.loadtxt(SHARED_DATA / "features/z24-bridge.csv", str, delimiter=",", skiprows=1)
    old, same, changed = (
        table[table[:, 0] == name, 1:].astype(float) for name in ("baseline", "healthy", "damaged")
    )
    yield "Z24 bridge", old, same, changed
    yield "Z24, odd rows", old[::2], same, changed
    yield "Z24, even rows", old[1::2], same, changed
    for name in DATA_SETS:
        rows, classes = getattr(datasets, f"load_{name}")(return_X_y=True)
        old, same = train_test_split(rows[classes == 1], test_size=1 / 3, random_state=0)
        yield name, old, same, rows[classes != 1]


def print_one_class(name, old, same, changed):
    classes = np.zeros(len(old), int)
    peer = make_pipeline(StandardScaler(), OneClassSVM(nu=0.01)).fit(old)
    methods = (
        labeller(old, classes),
        labeller(old, classes, error_share=0),
        lambda fresh: peer.predict(fresh) < 0,
    )
    cells = (
        f"{100 * each(changed).mean():.1f} / {100 * each(same).mean():.1f}" for each in methods
    )
    print("|", " | ".join([name, "{:,} × {}".format(*old.shape), *cells]), "|")


if __name__ == "__main__":
    print("| Data | Training | Default | Zero errors | One-class SVM |\n|---|---|---|---|---|")
    for case in one_class_cases():
        print_one_class(*case)
    print("\n| Data | Classes | RBF | SVM |\n|---|---|---|---|")
    for name in DATA_SETS:
        every = getattr(datasets, f"load_{name}")(return_X_y=True)
        old, new, known, truth = train_test_split(*every, test_size=0.5, random_state=0)
        ours = (labeller(old, known)(new) == truth).mean()
        peer = make_pipeline(StandardScaler(), SVC()).fit(old, known).score(new, truth)
        print(f"| {name} | {truth.max() + 1} | {100 * ours:.1f} | {100 * peer:.1f} |")
