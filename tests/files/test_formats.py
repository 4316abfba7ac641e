import uuid
from datetime import UTC, date, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import burnish
from burnish import BurnishError
from burnish.files.options import ReadOptions
from burnish.files.source import Source

ROWS = [("Item", "Units"), ("big bolt", 4), ("nut", 15), ("pin", 7)]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])
HTML = "".join(f"<tr><td>{a}<td>{b}" for a, b in ROWS)
XML = """<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="Data"><Table>
<Row><Cell><Data ss:Type="String">Day</Data></Cell><Cell><Data ss:Type="String">In</Data></Cell>
<Cell><Data ss:Type="String">Out</Data></Cell></Row>
<Row ss:Index="{row}"><Cell><Data ss:Type="DateTime">2024-03-05T00:00:00.000</Data></Cell>
<Cell ss:Index="{column}"><Data ss:Type="Number">1.234</Data></Cell></Row>
</Table></Worksheet></Workbook>"""


@pytest.mark.parametrize(
    "text",
    [
        "Item      Units\nbig bolt      4\nnut          15\npin           7\n",
        "'Item','Units'\n'big bolt',4\n'nut', 15\n'pin',7\n",
        '"Item","Units"\r\r\n"big bolt"\t,"4"\r\r\n"nut","15"\r\r\n"pin","7"\r\r\n',
        "Item,Units\nbig bolt,4\nnut,15\npin,7\n" + "\0" * 99,
        "| Item | Units |\n|---|---|\n| big bolt | 4 |\n| nut | 15 |\n| pin | 7 |\n",
        f"<div><table><tr><td>Menu</table><table>{HTML}</table></div>",
        f"MIME-Version: 1.0\nContent-Type: text/html\n\n<table>{HTML}</table>",
        '{"count": 3, "result": {"rows": ' + FRAME.to_json(orient="records") + "}}",
        '{"Item": ["big bolt", "nut", "pin"], "Units": [4, 15, 7]}',
        '[["Item", "Units"], ["big bolt", 4], ["nut", 15], ["pin", 7]]',
        *(FRAME.to_json(orient=orient) for orient in ("columns", "index", "split")),
        FRAME.to_json(orient="table", index=False, indent=2),
    ],
)
def test_one_table_reads_alike_in_every_format(saved, rows_of, text):
    assert rows_of(saved(text.encode(), "table.xls")) == ROWS


def test_aligned_columns_may_have_blanks_and_single_spaces(saved, rows_of):
    lines = ["Town       Rain  Sun", "New York    1.5    7", "Old Sarum          6"]
    text = " / ".join([*lines, "Ely        12.5    8"])
    assert rows_of(saved(text))[1:3] == [("New York", 1.5, 7), ("Old Sarum", None, 6)]
    assert rows_of(saved("# t x / 1 2.5 / 2 3.5 / 3 1.5"))[:2] == [("t", "x"), (1, 2.5)]


@pytest.mark.parametrize(
    "text",
    [
        "Net weight / 12 kg / 14 kg / 9 kg",
        "Read at / 2024-03-05 10:00 / 2024-03-05 11:00 / 2024-03-05 12:00",
        "Full name / Ann Lee / Bob Ray / Cy Young",
        "Room name / Room 1 / Room 2 / Room 3",
        "x^2 / 1 / 4 / 9",
        "Tune / '90s hits / 'til dawn / rock 'n' roll",
    ],
)
def test_a_lone_column_is_not_split(saved, text):
    name, *cells = text.split(" / ")
    assert Source(saved(text)).load().cells.to_dict(as_series=False) == {name: cells}


def test_html_spans_are_merged_cells(saved, rows_of):
    text = (
        "<table><tr><th rowspan=2>Town<th colspan=2>Q1<tr><th>In<th>Out"
        "<tr><td rowspan=2>Deal &amp;<br>Dover<td>1<td>2<tr><td>5<td>3</table>"
    )
    assert rows_of(saved(text))[::2] == [("Town", "Q1 In", "Q1 Out"), ("Deal & Dover", 5, 3)]


def test_an_xml_spreadsheet_keeps_its_types_and_its_gaps(saved, rows_of):
    assert rows_of(saved(XML.format(row=2, column=3)))[1] == (date(2024, 3, 5), None, 1.234)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (XML.format(row=900_000, column=9000), "almost all between are blank"),
        (XML.format(row="x", column=3), "damaged"),
        (XML[:-30], "damaged"),
        ("<table>" + "<tr><td colspan=1000>a<td colspan=1000>b<td>c" * 2000, "are blank"),
        ("[" + ",".join(f'{{"k{n}": NaN}}' for n in range(2000)) + "]", "are blank"),
        ("ID;PWXL;N;E\nP;PGeneral\nC;Y1;X1;K1", "as xlsx or CSV"),
        ("<?xml version='1.0'?><notes/>", "as xlsx or CSV"),
    ],
    ids=range(7),
)
def test_markup_and_json_past_the_limits_or_broken_are_refused(saved, text, message):
    with pytest.raises(BurnishError, match=message):
        burnish.read(saved(text.encode()))


def test_json_may_have_nan_and_labelled_rows(saved, rows_of):
    assert rows_of(saved('[{"a": NaN, "b": 1}, {"a": 2.5, "b": 2}]'))[1] == (None, 1)
    for orient in ("columns", "index", "split"):
        path = saved(FRAME.set_axis(list("xyz")).to_json(orient=orient))
        assert rows_of(path)[:2] == [("column_1", "Item", "Units"), ("x", "big bolt", 4)]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp950", "摘要 辦公室租金 電費三月～四月 文具‧紙張"),
        ("euc-jp", "摘要 事務所の家賃 電気料金 交通費"),
        ("cp1250", "Tytuł Opłata_za_prąd Środki_czystości Podróż_służbowa"),
        ("koi8-r", "Назначение Аренда_офиса Электричество Командировка"),
        ("mac-roman", "Désignation Électricité Déplacement Matériel_de_bureau"),
    ],
)
def test_legacy_encodings_are_read(saved, rows_of, encoding, words):
    name, *cells = words.replace("_", "-").split()
    rows = [(name, "n"), *((cell, 100 + n) for n in range(9) for cell in cells)]
    assert rows_of(saved(" / ".join(f"{a},{b}" for a, b in rows), encoding=encoding)) == rows


def test_utf8_with_a_line_of_another_encoding_is_refused_by_that_line(saved):
    with pytest.raises(BurnishError, match="line 5: this line is in another encoding"):
        burnish.read(saved("a,b\nwon’t,1\nit’s,2\ncan’t,3\n".encode() + b"caf\xe9,4\n"))


def test_a_guess_at_a_code_page_is_a_warning_unless_the_user_named_it(saved):
    path = saved("Town,n / Köln,1 / Bonn,2", encoding="cp1252")
    assert "which is a guess" in str(Source(path).load().warnings[0])
    assert Source(path, ReadOptions(encoding="cp1252")).load().warnings == ()


def test_parquets_odd_types_are_read(tmp_path, rows_of):
    path, key = tmp_path / "a.parquet", uuid.UUID(int=7)
    at = pd.to_datetime(["2024-02-03 10:00+05:30"])
    pd.DataFrame({"Quarter": pd.PeriodIndex(["2024Q1"], freq="Q"), "At": at}, [5]).to_parquet(
        path, index=True
    )
    assert rows_of(path) == [("Quarter", "At"), ("2024Q1", datetime(2024, 2, 3, 4, 30, tzinfo=UTC))]
    columns = {
        "City": ["北京".encode()],
        "Key": pa.array([key.bytes], pa.uuid()),
        "Until": [datetime(9999, 12, 31, 1)],
    }
    pq.write_table(pa.table(columns), path, use_deprecated_int96_timestamps=True)
    assert rows_of(path)[1] == ("北京", str(key), datetime(9999, 12, 31, 1))


def test_a_pandas_frame_may_have_an_offset_for_a_zone_and_sparse_columns():
    at = pd.to_datetime(["2024-02-03 10:00+05:30", None])
    table = burnish.read(pd.DataFrame({"at": at, "n": pd.arrays.SparseArray([0, 2])}))
    assert (table["at"][0], list(table["n"])) == (at[0], [0, 2])


def test_numbers_among_words_keep_their_digits(workbook):
    cells = [1.234, "bolt", "nut", 2.125]
    path = workbook(Data=[("Size", "n"), *zip(cells, range(4), strict=True)])
    for data in (path, pd.DataFrame({"Size": cells})):
        assert list(burnish.read(data)["Size"]) == ["1.234", "bolt", "nut", "2.125"]


def test_a_quoted_field_longer_than_the_sample_does_not_choose_the_separator(saved):
    page = '\t<p class=""a"">one;two</p>\n' * 99
    path = saved(f'id,page,n\n1,"{page}",5\n2,short,6\n'.encode())
    assert burnish.read(path)["n"].to_list() == [5, 6]


def test_a_column_of_telephone_numbers_is_not_split_at_its_spaces(saved, rows_of):
    numbers = [f"02 6472895{n}" for n in range(8)]
    assert rows_of(saved(" / ".join(["phone", *numbers]))) == [("phone",), *zip(numbers)]


def test_json_lines_may_end_in_commas(saved, rows_of):
    assert rows_of(saved('{"a": 1}, / {"a": 2},', "rows.json")) == [("a",), (1,), (2,)]


def test_ragged_lines_of_decimals_are_split_at_their_spaces(saved, rows_of):
    assert rows_of(saved("79.98  80.04  80 / 80.02  79.94", "a.txt"))[1:] == [
        (79.98, 80.04, 80),
        (80.02, 79.94, None),
    ]
