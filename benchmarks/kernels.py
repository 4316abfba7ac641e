"""The estimators and the pca and lda commands, beside scikit-learn and Intel's extension of it."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import polars as pl
from harness import Case, main

import burnish

PREDICTED = 100_000
PEERS = {
    "AdaBoost": "sklearn.ensemble",
    "Bagging": "sklearn.ensemble",
    "RandomForest": "sklearnex.ensemble" if find_spec("sklearnex") else "sklearn.ensemble",
    "Stacking": "sklearn.ensemble",
    "PCA": "sklearn.decomposition",
    "LDA": "sklearn.discriminant_analysis",
    "OneHotEncoder": "sklearn.preprocessing",
}
FOREST_HOMES = dict.fromkeys(["sklearn.ensemble", PEERS["RandomForest"]])


def table(rows, columns, classes):
    """Correlated columns, and a noisy target that is cut into classes if there are any."""
    random = np.random.default_rng(0)
    rank = min(columns, 30)
    factors = random.standard_normal((rows, rank)) * 0.85 ** np.arange(rank)
    X = factors @ random.standard_normal((rank, columns))
    X += 0.3 * random.standard_normal(X.shape)
    y = factors[:, 0] + factors[:, 1] * factors[:, 2] + 0.3 * random.standard_normal(rows)
    return X, y.argsort().argsort() * classes // rows if classes else y


def estimator(family, kind, options, peer):
    if not peer:
        return getattr(burnish, family + kind)(**options)
    home = import_module(PEERS[family])
    if family == "LDA":
        return home.LinearDiscriminantAnalysis(**options)
    threaded = {"n_jobs": -1} if family == "RandomForest" else {}
    # scikit-learn's bagging gets threads too, so that its peak memory is all in one process.
    if family == "Bagging":
        import_module("joblib").parallel_config("threading", n_jobs=-1)
        threaded = {"n_jobs": -1}
    return getattr(home, family + kind)(**options, **threaded)


def race(name, family, job):
    peer = "Intel" if "sklearnex" in PEERS[family] else "scikit-learn"
    return Case(name, partial(job, False), peer, partial(job, True))


def fitting(family, rows, columns, classes, method="fit", **options):
    """Time `fit`, or another method on rows beyond those that were fitted."""
    kind = "" if family in ("PCA", "LDA") else "Classifier" if classes else "Regressor"

    def job(peer, _):
        X, y = table(rows + (method != "fit") * PREDICTED, columns, classes)
        model = estimator(family, kind, options, peer)
        if method == "fit":
            return lambda: model.fit(X, y)
        return partial(getattr(model.fit(X[:rows], y[:rows]), method), X[rows:])

    shape = f"{rows if method == 'fit' else PREDICTED:,} × {columns:,}"
    facts = [f"{classes} classes"] * (classes > 2) + [f"{k}={v}" for k, v in options.items()]
    return race(", ".join([f"{family}{kind} {method}", shape, *facts]), family, job)


def stacking(rows, forest_home):
    """The peer is scikit-learn's stack of its own LDA, and its own forest or Intel's."""

    def job(peer, _):
        X, y = table(rows, 20, 3)
        forest = import_module(forest_home if peer else "burnish").RandomForestClassifier(
            20, n_jobs=-1
        )
        members = [("lda", estimator("LDA", "", {}, peer)), ("forest", forest)]
        return partial(estimator("Stacking", "Classifier", {"estimators": members}, peer).fit, X, y)

    whose = ", the peer with Intel's forest" if "sklearnex" in forest_home else ""
    return race(f"StackingClassifier fit, {rows:,} × 20{whose}", "Stacking", job)


def encoding(rows, library):
    def job(peer, _):
        levels = pl.Series([f"level {number}" for number in range(30)])
        codes = np.random.default_rng(0).integers(0, 30, (10, rows))
        frame = pl.DataFrame({f"c{place}": levels.gather(own) for place, own in enumerate(codes)})
        given = {"polars": lambda: frame, "pandas": frame.to_pandas, "NumPy": codes.T.copy}[
            library
        ]()
        return partial(estimator("OneHotEncoder", "", {}, peer).fit_transform, given)

    return race(f"OneHotEncoder, {rows:,} × 10, {library}", "OneHotEncoder", job)


def command(name, rows, columns, through, classes=5):
    """The whole job on a table with gaps and a column of classes."""

    def job(folder):
        X, y = table(rows, columns, classes)
        X[::50, ::3] = np.nan
        frame = pl.DataFrame(X.round(3), nan_to_null=True)
        frame = frame.with_columns(kind="kind " + pl.Series(y).cast(pl.String))
        option = "color" if name == "pca" else "target"
        if through == "command line":
            frame.write_csv(folder / "in.csv")
            return [name, folder / "in.csv", f"--{option}", "kind", "--out", folder / "out.csv"]
        given = frame.to_pandas() if through == "pandas" else frame
        return lambda: getattr(burnish, name)(given, **{option: "kind"}).scores

    return Case(f"burnish {name}, {rows:,} × {columns:,}, {classes} classes, {through}", job)


SIZES = (200, 10_000, 100_000)
TREES = {"AdaBoost": 20, "Bagging": 4, "RandomForest": 40}
CASES = [
    *(fitting(f, rows, 20, 2, n_estimators=n) for f, n in TREES.items() for rows in SIZES),
    *(fitting(f, 10_000, 20, 0, n_estimators=n) for f, n in TREES.items()),
    *(fitting(f, 10_000, 20, 100, n_estimators=n) for f, n in TREES.items()),
    *(fitting(f, 500, 5000, 2, n_estimators=n) for f, n in TREES.items()),
    *(fitting(f, 3000, 20, k, "predict", n_estimators=50) for f in TREES for k in (2, 0)),
    *(fitting("PCA", rows, 50, 0, n_components=10) for rows in (200, 100_000, 1_000_000)),
    fitting("PCA", 3000, 1000, 0),
    fitting("PCA", 300, 20_000, 0),
    fitting("PCA", 3000, 5000, 0, n_components=10),
    fitting("PCA", 3000, 100, 0, "transform", n_components=10),
    *(fitting("LDA", rows, 100, 10, solver="eigen") for rows in (200, 30_000, 300_000)),
    fitting("LDA", 100_000, 100, 100, solver="eigen"),
    fitting("LDA", 500, 5000, 3),
    fitting("LDA", 3000, 100, 10, "predict_proba"),
    fitting("RandomForest", 20_000, 55, 4, "predict_proba", n_estimators=100),
    *(stacking(rows, home) for home in FOREST_HOMES for rows in (200, 3000, 30_000)),
    *(encoding(rows, "polars") for rows in (200, 50_000, 500_000)),
    *(encoding(500_000, library) for library in ("pandas", "NumPy")),
    *(command(name, rows, 20, "command line") for name in ("pca", "lda") for rows in SIZES),
    *(command(name, 100_000, 20, via) for name in ("pca", "lda") for via in ("polars", "pandas")),
    command("pca", 200, 5000, "command line"),
    command("lda", 10_000, 20, "command line", classes=100),
]

if __name__ == "__main__":
    main(CASES)
