import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import burnish
from burnish.report.page import Chart

X, Y = load_iris(return_X_y=True)
STANDARD = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
FLOWERS = dict(zip(["萼长", "萼宽", "瓣长", "瓣宽"], X.T, strict=True))
FLOWERS["kind"] = np.array(["setosa", "versicolor", "virginica"])[Y]
NOISE = np.random.default_rng(0).normal(size=(60, 200))


def numbers(table, prefix):
    return table[[name for name in table.columns if name.startswith(prefix)]].to_numpy()


def charts(result):
    return [b for part in result.page().sections for b in part.blocks if isinstance(b, Chart)]


@pytest.fixture
def flowers(tmp_path):
    pl.DataFrame(FLOWERS).write_csv(tmp_path / "flowers.csv")
    return tmp_path / "flowers.csv"


@pytest.mark.parametrize(("scale", "table"), [(True, STANDARD), (False, X)])
def test_pca_gives_the_textbook_tables(frame, scale, table):
    result, peer = burnish.pca(frame(FLOWERS), color="kind", scale=scale), PCA().fit(table)
    assert isinstance(result.scores, frame)
    assert list(result.scores.columns) == ["kind", "PC1", "PC2", "PC3", "PC4"]
    assert np.allclose(numbers(result.scores, "PC"), peer.transform(table))
    assert np.allclose(numbers(result.loadings, "PC"), peer.components_.T)
    assert np.allclose(result.eigenvalues["eigenvalue"], peer.explained_variance_)
    assert np.allclose(result.eigenvalues["singular_value"], peer.singular_values_)
    assert not result.warnings


def test_a_share_keeps_just_enough_and_pandas_keeps_its_index():
    table = pd.DataFrame(FLOWERS, index=np.arange(150) + 500)
    scores = burnish.pca(table, 0.9, drop=["kind"]).scores
    assert (list(scores.columns), scores.index[0]) == (["PC1", "PC2"], 500)


def test_a_dirty_table_gives_the_clean_answer_and_says_how():
    dirty = pl.DataFrame(FLOWERS).with_columns(
        pl.format("{} cm", "萼长").alias("萼长"),
        pl.col("萼宽").cast(pl.String).replace("4.4", "n/a"),
        id=pl.int_range(150),
        site=pl.lit("Gaspé"),
    )
    clean = pl.DataFrame(FLOWERS).with_columns(pl.col("萼宽").replace(4.4, 3.0))
    result = burnish.pca(dirty)
    assert np.allclose(numbers(result.scores, "PC"), numbers(burnish.pca(clean).scores, "PC"))
    assert (set(result.left_out), result.scores.columns[0]) == ({"id", "site"}, "id")
    for words in ("Filled 1 gap with the median", "Encoded categories", "Standardised"):
        assert any(words in note for note in result.notes)


def test_a_category_weighs_as_much_as_one_number():
    result = burnish.pca(pl.DataFrame(FLOWERS | {"wet": np.where(X[:, 1] > 3, "dry", "rainy")}))
    assert result.eigenvalues["eigenvalue"].sum() == pytest.approx(6)
    assert result.loadings["feature"][4:].to_list() == [
        *(f"kind = {kind}" for kind in ("setosa", "versicolor", "virginica")),
        "wet = rainy",
    ]


def test_dates_and_measures_with_words_after_them_are_numbers():
    built = [f"{1900 + row}年建{'塔楼' if row % 3 else '板楼'}" for row in range(150)]
    days = np.datetime64("2024-01-01") + np.arange(150)
    result = burnish.pca(pl.DataFrame({"built": built, "day": days}))
    assert result.eigenvalues["share"].to_list() == [pytest.approx(1)]


def test_it_warns_when_the_picture_holds_too_little_or_only_one_column():
    assert "too little for the picture" in burnish.pca(pl.DataFrame(NOISE)).warnings[0]
    lopsided = pl.DataFrame(X * [1, 1000, 1, 1], schema=list("abcd"))
    assert '"b" alone' in burnish.pca(lopsided, scale=False).warnings[0]


@pytest.mark.parametrize("genes", [["MARCH1", "SEPT2", "TP53", "TP35"], [7157, 672, 675, 1956]])
def test_a_transposed_file_gives_the_same_scores(tmp_path, genes):
    lines = [["gene", *(f"S{n}" for n in range(150))]]
    lines += [[gene, *column] for gene, column in zip(genes, X.T, strict=True)]
    lines.insert(1, ["kind", *FLOWERS["kind"]])
    (tmp_path / "genes.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    result = burnish.pca(tmp_path / "genes.csv", transpose=True, color="kind")
    assert np.allclose(numbers(result.scores, "PC"), PCA().fit_transform(STANDARD))
    assert result.loadings["feature"].to_list() == list(map(str, genes))
    assert result.scores.row(149)[:2] == ("S149", "virginica")
    assert burnish.lda(tmp_path / "genes.csv", "kind", transpose=True).accuracy.held_out > 0.9


def test_lda_gives_the_textbook_scores_with_or_without_scaling(flowers):
    peer = LinearDiscriminantAnalysis().fit(X, Y)
    scaled, plain = burnish.lda(flowers, "kind"), burnish.lda(flowers, "kind", scale=False)
    for result in (scaled, plain):
        assert np.allclose(abs(numbers(result.scores, "LD")), abs(peer.transform(X)), atol=1e-5)
    assert np.allclose(abs(numbers(plain.loadings, "LD")), abs(peer.scalings_), atol=1e-5)
    assert scaled.accuracy.held_out > 0.95
    assert not scaled.warnings


def test_lda_counts_the_spellings_of_a_class_as_one():
    X, y = load_iris(return_X_y=True)
    kinds = pl.Series("kind", ["red", "blue", "green"]).gather(y)
    table = pl.DataFrame(X, schema=list("abcd"))
    found = burnish.lda(table.with_columns(kinds.clone().scatter(3, "RED")), "kind")
    assert found.eigenvalues.equals(burnish.lda(table.with_columns(kinds), "kind").eigenvalues)
    assert any('"RED"' in str(note) for note in found.notes)


def test_lda_scores_rows_that_have_no_class():
    kinds = [None if row % 10 == 0 else kind for row, kind in enumerate(FLOWERS["kind"].tolist())]
    result = burnish.lda(pl.DataFrame(FLOWERS | {"kind": kinds}), "kind")
    assert (result.scores["LD1"].count(), result.accuracy.classes) == (150, 3)


@pytest.mark.parametrize("copies", [1, 4])
def test_lda_owns_up_when_it_only_parts_noise(copies):
    table = pl.DataFrame(NOISE).with_columns(label=np.arange(60) % 2)
    result = burnish.lda(pl.concat([table] * copies), "label")
    assert result.accuracy.held_out < 0.7
    assert "flatters" in result.warnings[0]


def test_lda_names_a_column_that_restates_the_target():
    result = burnish.lda(pl.DataFrame(FLOWERS | {"code": Y * 1.5}), "kind")
    assert '"code" only restates' in result.warnings[0]


def test_the_report_has_every_plot_and_points_name_their_rows(flowers):
    flat, solid, scree, biplot = charts(burnish.pca(flowers, 1, color="kind"))
    assert [trace["name"] for trace in flat.traces] == ["setosa", "versicolor", "virginica"]
    assert flat.traces[1]["text"][0] == "Row 52 · versicolor"
    assert solid.traces[0]["type"] == "scatter3d"
    assert scree.traces[1]["y"][-1] == pytest.approx(1)
    assert "瓣长" in [note["text"] for note in biplot.layout["annotations"]]


def test_a_number_colours_on_a_scale_and_one_axis_is_a_histogram(flowers):
    assert "colorbar" in charts(burnish.pca(flowers, color="萼长"))[0].traces[0]["marker"]
    (only,) = charts(burnish.lda(pl.DataFrame(FLOWERS).head(100), "kind"))
    assert [trace["type"] for trace in only.traces] == ["histogram"] * 2


def test_the_commands_write_their_files(cli, flowers, monkeypatch):
    monkeypatch.chdir(flowers.parent)
    facts = json.loads(cli("pca", flowers, "--components", "80%", "--color", "kind", "--json").out)
    tables = ("loadings", "eigenvalues", "correlations", "components", "composite", "changes")
    ends = ("csv", *(f"{table}.csv" for table in tables), "report.html")
    assert facts["written"] == [f"flowers.pca.{end}" for end in ends]
    assert [component["leading"][0] for component in facts["components"]] == ["瓣长", "萼宽"]
    assert "Right on unseen samples" in cli("lda", flowers, "--target", "kind", "--out", "out").out
    assert pl.read_csv("out/scores.csv").columns == ["kind", "LD1", "LD2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pca", "--color", "knd"], 'Did you mean "kind"'),
        (["pca", "--drop", "knd"], 'Did you mean "kind"'),
        (["pca", "--components", "9"], "only 6 components"),
        (["pca", "--components", "lots"], "a count, or a share"),
        (["pca", "--components", "0"], "a count from 1"),
        (["pca", "--out", "flowers.csv"], "never overwrites"),
        (["pca", "--out", "scores.png"], "suffix"),
        (["lda", "--target", "萼长"], "not classes"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, flowers, monkeypatch, arguments, message):
    monkeypatch.chdir(flowers.parent)
    result = cli(*arguments, flowers)
    assert (result.code, message in result.err) == (2, True)
    assert list(flowers.parent.iterdir()) == [flowers]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"a": [1.5, 2.5], "b": [2.0, 1.0]}, "at least 3 samples"),
        ({"a": [1.5] * 5, "b": list("vwxyz")}, "nothing to project"),
        ({"a": [1e200, -1e200, 3.0], "b": [1.0, 2.0, 4.0]}, '"a" has numbers too large'),
    ],
)
def test_a_table_with_nothing_to_show_is_refused(cells, message):
    with pytest.raises(burnish.BurnishError, match=message):
        burnish.pca(pl.DataFrame(cells))


def test_measures_among_words_are_read_with_the_decimal_mark_that_was_given():
    weights = [f"{n} kg" for n in range(700, 740)] + ["1.167 kg", "about a ton", "2 crates"]
    table = pl.DataFrame({"weight": weights, "x": np.sin(np.arange(len(weights)))})
    result = burnish.pca(table, decimal=",", scale=False)
    assert result.samples.matrix.values.max() == 1167
