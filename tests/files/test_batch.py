"""Files from one export are read together, and each comes out as it does alone."""

import pytest

from burnish import BurnishError
from burnish.files import batch
from burnish.files.source import Source

HEADER = "Town,Day,Farms,Sheep"


def body(n_rows=40):
    return [
        f"{'abc'[n % 3]}{'uvwxy'[n % 5]}ton,2024-01-{n % 28 + 1:02},{n},{200 + n}"
        for n in range(n_rows)
    ]


@pytest.fixture
def files(tmp_path):
    def save(odd, encoding="utf-8"):
        texts = ["\n".join([HEADER, *body(40 + n)]) + "\n" * (n % 2) for n in range(5)]
        texts[2] = "\n".join(odd)
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.csv").write_bytes(text.encode(encoding))
        return Source(tmp_path).parts

    return save


def summary(raw):
    last = raw.addresses(raw.cells.columns[-1], [raw.cells.height - 1])[0]
    return (
        raw.source,
        raw.cells.columns,
        raw.cells.rows(),
        raw.encoding,
        last,
        [*map(str, raw.notes)],
    )


@pytest.mark.parametrize(
    "odd",
    [
        [HEADER, *body()],
        [HEADER, *body(2)],
        [HEADER, ",,holdings,head", *body()],
        [HEADER, *body(), "Total,,780,8780"],
        [HEADER, *body(), "Source: census"],
        [HEADER, *body(), "Mean,,19.5,219.5"],
        [HEADER, *body(20), ",,190,4190", *body(20), ",,190,4190", *body(1)],
        [HEADER, *body(20), "", *body(20)],
        [HEADER, *body(20), HEADER, *body(20)],
        [HEADER, *body(20), '"Two\nlines",2024-01-01,1,2', *body(20)],
        [HEADER, *body(20), "Ayr,2024-01-01,1,2,spare", *body(20)],
        [HEADER, *("'" + row.replace(",", "',", 1) for row in body())],
        ["Census", HEADER, *body()],
        [row.replace(",", ";") for row in (HEADER, *body())],
    ],
)
@pytest.mark.parametrize("expected", [(), HEADER.split(",")])
def test_each_file_is_read_as_it_is_alone(files, odd, expected):
    sources = files(odd)
    alone = [summary(source.load(expected)) for source in sources]
    assert list(map(summary, batch.load_each(sources, expected))) == alone


def test_a_total_known_only_by_its_size_is_found(tmp_path):
    rows = [row.replace(row.split(",")[1] + ",", "") for row in body()]
    for number in range(4):
        total = ["Wales,780,8780"] * (number == 1)
        (tmp_path / f"{number}.csv").write_text("\n".join(["Town,Farms,Sheep", *rows, *total]))
    tables = batch.load_each(Source(tmp_path).parts, ())
    assert [raw.cells.height for raw in tables] == [40] * 4


def test_each_file_keeps_its_encoding(files):
    towns = [row.replace("ton", "河北省石家庄市") for row in body()]
    tables = batch.load_each(files([HEADER, *towns], "gbk"), ())
    assert [raw.encoding for raw in tables] == ["utf-8", "utf-8", "gb18030", "utf-8", "utf-8"]
    assert tables[2].cells[0, 0] == "au河北省石家庄市"


@pytest.mark.parametrize("odd", [[HEADER, ""], [HEADER, *body(), '"Ayr,2024-01-01,1,2']])
def test_a_broken_file_is_named(files, odd):
    with pytest.raises(BurnishError, match=r"2\.csv"):
        batch.load_each(files(odd), ())


def test_plain_files_are_not_searched_one_by_one(files, monkeypatch):
    read, calls = batch.read_delimited, []
    monkeypatch.setattr(batch, "read_delimited", lambda *args: calls.append(1) or read(*args))
    batch.load_each(files([HEADER, *body()]), ())
    assert len(calls) == 2
