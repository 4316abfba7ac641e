"""The textbook's tables. The pinned values are from statsmodels 0.15 and factor_analyzer 0.5."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import chi2, f_oneway
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import burnish
from burnish.projection.factors import varimax
from burnish.report.page import Chart, Text
from burnish.report.render import as_html

RNG = np.random.default_rng(7)
HIDDEN = RNG.normal(size=(60, 2))
PATTERN = np.array([[0.9, 0.8, 0.7, 0.3, 0.1, -0.2], [0.2, 0.3, -0.1, 0.7, 0.9, 0.8]])
X = (HIDDEN @ PATTERN + 0.5 * RNG.normal(size=(60, 6))).round(3)
X = X * [1, 10, 100, 1, 2, 5] + [3, 50, 0, 7, 1, 9]
Y = np.digitize(HIDDEN[:, 0] + 0.5 * HIDDEN[:, 1], [-0.5, 0.3])
TABLE = pl.DataFrame(X, schema=list("abcdef"))
LOADINGS = [
    [0.776868, 0.79956, 0.358261, 0.843942, 0.799597, 0.595138],
    [0.469264, 0.297083, 0.825621, -0.176447, -0.4122, -0.704666],
]


def near(values):
    return pytest.approx(np.array(values), abs=2e-6)


def rows_of(table, *names):
    return table.select(names).to_numpy().T


def blocks(result, kind):
    return [b for part in result.page().sections for b in part.blocks if isinstance(b, kind)]


def words(result):
    return " ".join(str(block.text) for block in blocks(result, Text))


def test_kmo_and_bartlett():
    result = burnish.pca(TABLE)
    assert [result.adequacy.kmo, result.adequacy.chi_square] == near([0.710546, 184.634711])
    assert (result.adequacy.df, result.adequacy.p_value * 1e31) == (15, near(2.758197))
    by_column = [0.695799, 0.786008, 0.5201, 0.753805, 0.791027, 0.660651]
    assert result.tables["components"]["kmo"].to_numpy() == near(by_column)


def test_the_component_matrix_and_the_composite_score():
    tables = burnish.pca(TABLE).tables
    assert tables["correlations"].drop("feature").to_numpy() == near(np.corrcoef(X.T))
    assert rows_of(tables["components"], "F1", "F2") == near(LOADINGS)
    assert tables["components"]["communality"].to_numpy() == near(np.square(LOADINGS).sum(axis=0))
    composite = tables["composite"]
    assert composite.columns == ["F1", "F2", "composite", "rank"]
    assert composite["composite"][:4].to_numpy() == near([0.027092, -1.065359, -0.451782, 1.163929])
    assert composite.sort("composite", descending=True)["rank"].to_list() == [*range(1, 61)]


def test_varimax_and_the_composite_of_rotated_factors():
    tables = burnish.pca(TABLE, rotate=True).tables
    assert rows_of(tables["components"], "RF1", "RF2") == near(
        [
            [0.29026, 0.418758, -0.259484, 0.758384, 0.876736, 0.909435],
            [0.859931, 0.743099, 0.861782, 0.410152, 0.201491, -0.153855],
        ]
    )
    coefficients = [0.01328, 0.084781, -0.226937, 0.276949, 0.356134, 0.417277]
    assert tables["components"]["RF1_score_coefficient"].to_numpy() == near(coefficients)
    composite = tables["composite"]["composite"][:4].to_numpy()
    assert composite == near([0.012457, -0.547042, -0.454392, 0.790295])


def test_varimax_leaves_a_symmetric_start():
    loadings = np.array([[0.7, 0.7], [0.7, -0.7]])
    assert np.sort(np.abs(loadings @ varimax(loadings)), axis=1)[:, 0] == near([0, 0])


def test_the_composite_follows_most_columns_when_the_largest_loading_opposes_them():
    noise = np.random.default_rng(0).normal(size=(4, 60))
    columns = {name: HIDDEN[:, 0] + 0.6 * row for name, row in zip("abcd", noise, strict=True)}
    result = burnish.pca(pl.DataFrame(columns | {"against": -HIDDEN[:, 0]}))
    assert np.corrcoef(result.tables["composite"]["composite"], HIDDEN[:, 0])[0, 1] > 0.9
    assert "F1 = −PC1" in words(result)


def test_unscaled_there_is_a_covariance_matrix_and_loadings_are_still_correlations():
    result = burnish.pca(TABLE, 3, scale=False)
    assert result.tables["covariances"].drop("feature").to_numpy() == near(np.cov(X.T))
    first = result.tables["composite"]["F1"]
    assert result.tables["components"]["F1"].to_numpy() == near(np.corrcoef(first, X.T)[0, 1:])
    assert "F3" in result.tables["composite"]


def test_a_total_is_named_as_why_there_is_no_kmo_and_a_category_does_not_spoil_it():
    result = burnish.pca(TABLE.with_columns(both=pl.col("a") + pl.col("d")))
    assert result.adequacy is None
    assert 'one of "a", "d", "both" follows' in words(result)
    grades = pl.Series("grade", ["low", "fair", "high"]).gather(Y)
    assert burnish.pca(TABLE.with_columns(grades)).adequacy.kmo == near(0.710546)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("width", [2, 3])
def test_components_are_drawn_through_the_mean_of_the_raw_points(width, scale):
    points, *lines = blocks(burnish.pca(TABLE[:, :width], scale=scale), Chart)[-1].traces
    assert points["y"] == near(X[:, 1])
    ends = np.array([[line[letter] for letter in "xyz"[:width]] for line in lines])
    assert ends.mean(axis=2) == near([X[:, :width].mean(axis=0)] * width)
    halves = np.diff(ends)[..., 0] / 4
    assert halves.T @ halves == near(np.cov(X[:, :width].T))


def test_wilks_lambda_and_the_coefficients():
    result = burnish.lda(TABLE.with_columns(y=Y), "y")
    wilks, coefficients = result.tables["wilks"], result.tables["coefficients"]
    assert wilks["wilks_lambda"].to_numpy() == near([0.269608, 0.867108])
    assert wilks["canonical_correlation"].to_numpy() == near([0.830104, 0.364544])
    chi_squares = -(60 - 1 - (6 + 3) / 2) * np.log(wilks["wilks_lambda"].to_numpy())
    assert wilks["p_value"].to_numpy() == near(chi2.sf(chi_squares, [12, 5]))
    assert rows_of(coefficients, "LD1_standardised", "LD2_standardised", "LD1_structure") == near(
        [
            [0.096643, 0.673716, 0.458967, -0.061024, 0.609948, -0.065717],
            [0.351074, -0.580758, -0.542111, 0.397841, 0.760149, -0.518224],
            [0.620004, 0.790955, 0.350369, 0.419757, 0.464317, 0.170433],
        ]
    )
    groups = [X[np.equal(Y, label)] for label in range(3)]
    assert rows_of(coefficients, "f", "p_value") == near(f_oneway(*groups))
    weights = coefficients["LD1_unstandardised"].to_numpy()
    assert weights == near([0.129649, 0.109142, 0.006923, -0.085063, 0.393881, -0.016291])
    centroids = [group.mean(axis=0) @ weights + wilks["constant"][0] for group in groups]
    assert result.tables["centroids"]["LD1"].to_numpy() == near(centroids)


def test_the_confusion_table_leaves_one_out():
    result = burnish.lda(TABLE.with_columns(y=Y), "y")
    peer = cross_val_predict(LinearDiscriminantAnalysis(), X, Y, cv=LeaveOneOut())
    counts = result.tables["confusion"].drop("actual").to_numpy()
    assert counts.tolist() == confusion_matrix(Y, peer).tolist()
    assert result.accuracy.held_out == counts.trace() / 60


def test_a_small_exercise_gets_wilks_lambda_without_shrinkage():
    rows, labels = X[:14], Y[:14]
    within = rows - pd.DataFrame(rows).groupby(labels).transform("mean").to_numpy()
    ratio = np.linalg.det(np.cov(within.T)) / np.linalg.det(np.cov(rows.T))
    result = burnish.lda(TABLE.head(14).with_columns(y=labels), "y")
    assert result.tables["wilks"]["wilks_lambda"][0] == pytest.approx(ratio, rel=1e-3)


def test_a_wide_table_goes_without_the_square_tables():
    wide = pl.DataFrame(np.random.default_rng(0).normal(size=(30, 300)))
    result = burnish.pca(wide)
    assert (list(result.tables), result.adequacy) == (["components", "composite"], None)
    parted = burnish.lda(wide.with_columns(y=Y[:30]), "y")
    assert "wilks_lambda" not in parted.tables["wilks"]
    assert "needs at least as many samples" in words(parted)


@pytest.mark.parametrize(
    ("header", "values", "is_left_out"),
    [
        ("姓名", ["欧阳修", "阿依古丽", "张三"], True),
        ("业务员", ["王芳", "李建国", "张三"], True),
        ("甲", ["王芳", "李建国", "张三", "赵敏", "陈晓东"], True),
        ("Name", ["Ann", "Bob", "Carl"], True),
        ("Sales Rep", ["Ann Okafor", "Bob Smith", "Carl Diaz"], True),
        ("Customer", ["Retail", "Home Office", "Corporate"], False),
        ("城市", ["苏州", "郑州", "武汉", "杭州", "金华"], False),
        ("Player type", ["Guard", "Forward", "Centre"], False),
    ],
)
def test_names_that_repeat_are_labels_and_not_flags(header, values, is_left_out):
    result = burnish.pca(TABLE.with_columns(pl.Series(header, values * (60 // len(values)))))
    assert (result.loadings.height == 6) == is_left_out
    assert (header in result.tables["composite"]) == is_left_out


def test_files_are_stacked_and_cleaned_as_asked(tmp_path):
    paths = [tmp_path / "one.csv", tmp_path / "two.csv"]
    TABLE[:40].write_csv(paths[0])
    TABLE[30:].write_csv(paths[1])
    result = burnish.pca(paths, drop_duplicates=True, drop="f")
    assert result.scores["file"].to_list() == ["one.csv"] * 40 + ["two.csv"] * 20
    assert result.adequacy.kmo == near(burnish.pca(TABLE.drop("f")).adequacy.kmo)


def test_the_commands_print_and_save_the_tables(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.with_columns(y=Y).write_csv("t.csv")
    printed = cli("pca", "t.csv", "--color", "y", "--rotate").out
    assert all(part in printed for part in ("0.711", "184.635", "0.909", "× RF2"))
    assert pl.read_csv("t.pca.composite.csv").columns == ["y", "RF1", "RF2", "composite", "rank"]
    facts = json.loads(cli("lda", "t.csv", "--target", "y", "--json").out)
    assert facts["wilks"][0]["wilks_lambda"] == near(0.269608)
    assert "t.lda.confusion.csv" in facts["written"]
    assert "Structure matrix" in as_html(burnish.lda("t.csv", "y").page)
