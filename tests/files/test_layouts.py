import logging

import pytest

import burnish
from burnish import BurnishError
from burnish.files.source import Source

NAMES = ("Day", "Level", "Flow")
ROWS = [(f"2024-03-{day:02}", 10.5 + day * day % 7, 300 - day * day) for day in range(1, 9)]
BODY = " / ".join(",".join(map(str, row)) for row in ROWS)
TREES = ["ash", "elm", "fir", "oak", "yew", "box", "bay", "fig"]
TOWNS = "York,84,883 / Bath,314,653 / Hull,753,441 / Ely,436,530 / Rye,76,707"


def cells(path, expected=()):
    table = Source(path).load(expected).cells
    return table.columns, table.height


@pytest.mark.parametrize(
    "head",
    [
        "Day,Level,Flow / ---,-----,----",
        "Day,Level,Flow / ,cm-1,%T",
        "Day,Level,Flow / 1,2,3",
        "Day,Level,Flow / When it was read,Height over the weir,Litres in a second",
        "Day,Level,Flow / 地区,全国,全国 / 频度,月,月 / 单位,万吨,亿元",
        "TOA5,Weir,CR300,1234,Std.09,Hourly / Day,Level,Flow / TS,m,l/s / ,Avg,Max",
        "账号,6200000000000000,借记卡 / Day,Level,Flow",
        "#RIG:,2 / #GAIN:,5 / #MODE:,auto /  / Day,Level,Flow",
        "Gain,5 / Offset,0.2 / Range,10 / Rate,50 / Span,4 /  / Day,Level,Flow",
        "Column1,Column2,Column3 / 账单明细,, / 共8笔记录,, / ,, / Day,Level,Flow",
        "Account,Opened / K-7,2020-01-01 /  / Day,Level,Flow",
    ],
)
@pytest.mark.parametrize("expected", [(), NAMES])
def test_the_names_are_found_between_a_preamble_and_metadata(saved, head, expected):
    assert cells(saved(f"{head} / {BODY}"), expected) == (list(NAMES), len(ROWS))


@pytest.mark.parametrize(
    "text",
    [
        "Town,a,b,c / York,1,2,3 / Bath,4,,4",
        "Town,a,b,c,d,e / York,1,2,3,4,5 / Bath,40,7,4,9,2 / Hull,7,3,8,1,1",
        "a,b,c / 1,2,3 / 5,1,9 / 7,7,2",
        "Name,From,To / Al,2019,2020 / Bo,, / Cy,2001,",
        "Tune,Plays,Minutes / #101,-,- / #102,342,3.5 / #103,347,8.1",
        "Kind,Code,Name,Sold,n / S,ket,pot,May,9 / S,sum,summer,,5 / S,lam,lamp,May,7",
        "Units,Mark / 1,23 / 2,17 / ,absent",
        "Part,Volts,Watts / ABB: m1,208,2.5 / ABB: m2,240,3.5 / Sol 1,208,4.5 / Sol 2,240,5.5",
        "Invoice,Amount / K-1,120 / K-2,130 / K-3,140 / K-4,150 / K-5,540",
    ],
)
def test_a_row_that_may_be_data_is_kept(saved, text):
    header, *rows = text.split(" / ")
    assert cells(saved(text)) == (header.split(","), len(rows))


@pytest.mark.parametrize(
    "text",
    [
        "AD,Andorra / AE,Emirates / AF,Afghanistan / AG,Antigua / AI,Anguilla / AL,Albania"
        " / AM,Armenia / AO,Angola",
        " / ".join(
            f"{name},https://{name}.example/a"
            for name in ["ash", "elm", "fir", "oak", "yew", "box", "bay", "fig"]
        ),
    ],
)
def test_a_list_of_words_with_no_header_is_known_by_their_form(saved, text):
    assert cells(saved(text)) == (["column_1", "column_2"], 8)


@pytest.mark.parametrize(
    "text", ["A1 / A2 / A3 / A4 / A5", "yes / no / no / yes / no / yes", "男 / 男 / 男 / 女 / 男"]
)
def test_a_lone_columns_first_code_or_level_is_not_its_name(saved, text):
    assert cells(saved(text)) == (["column_1"], text.count("/") + 1)
    assert cells(saved(f"Mark / {text}")) == (["Mark"], text.count("/") + 1)


@pytest.mark.parametrize(("first", "n_warnings"), [("Albania", 1), ("Country", 0), ("land", 0)])
def test_a_name_that_is_just_like_its_cells_is_a_warning(saved, first, n_warnings):
    raw = Source(saved(f"{first} / Austria / Belgium / Chad / Denmark / Egypt / France")).load()
    assert (raw.cells.columns, len(raw.warnings)) == ([first], n_warnings)


def test_years_name_columns_even_over_figures_that_fall_as_they_do(saved):
    text = "Index,2023,2022,2021 / GDP,4713.5,4478.4,4350 / GNI,4673.9,4440,4319.7"
    assert cells(saved(text)) == (["Index", "2023", "2022", "2021"], 2)


def test_row_names_without_a_header_cell_shift_the_names_right(saved, rows_of):
    rows = rows_of(saved('"height" "site" / "p1" 4.5 "east side" / "p2" 7.5 "west" / "p3" 1 "x"'))
    assert rows[:2] == [("column_1", "height", "site"), ("p1", 4.5, "east side")]


def test_spaces_that_only_spread_a_chinese_name_go_unless_a_recipe_has_them(saved):
    path = saved("地    区,户 数,销售 金额 / 东城,3,4 / 西城,5,6")
    assert cells(path)[0] == ["地区", "户数", "销售 金额"]
    assert cells(path, ["地    区", "户 数"])[0] == ["地    区", "户 数", "销售 金额"]


@pytest.mark.parametrize("label", ["全国", "Yhteenlaskettu", ""])
@pytest.mark.parametrize("layout", ["{total} / {rows}", "{rows} / {total}"])
def test_a_total_is_known_by_its_sums_whatever_it_is_called(saved, label, layout):
    text = "Town,Farms,Sheep / " + layout.format(total=f"{label},1663,3214", rows=TOWNS)
    assert cells(saved(text))[1] == 5
    assert cells(saved(text.replace("1663,3214", "1763,3514")))[1] == 6


def test_comments_between_rows_are_set_aside(saved):
    assert cells(saved("# log / run,volts / 1,7.5 / # probe swapped, twice / 2,1.5 / 3,2"))[1] == 3


def test_a_pasted_export_is_put_under_the_first_ones_names(saved):
    raw = Source(
        saved("Item,Units,Price / a,1,2.5 / b,2,3.5 / PRICE,item,Units,Note / 9.5,c,3,x")
    ).load()
    assert raw.cells.columns == ["Item", "Units", "Price", "Note"]
    assert raw.cells.rows()[1:] == [("b", "2", "3.5", None), ("c", "3", "9.5", "x")]
    assert raw.addresses("Price", [1, 2]).to_list() == ["C3", "A5"]
    assert raw.renamed({"Price": "Cost"}).addresses("Cost", [1, 2]).to_list() == ["C3", "A5"]


@pytest.mark.parametrize(
    ("middle", "more"),
    [(" / TOWN,FARMS,SHEEP", 0), (",,", 1), (" / tbc,tbc,tbc", 1), ("All,1663,3214", 1)],
)
def test_with_a_recipes_names_every_row_that_may_be_data_is_kept(saved, middle, more):
    path = saved(f"Town,Farms,Sheep / {TOWNS} / {middle} / {TOWNS}")
    assert cells(path, ["Town", "Farms"])[1] == 10 + more


def test_with_a_recipes_names_a_second_table_like_the_first_is_refused(saved):
    path = saved(f"Town,Farms,Sheep / {TOWNS} /  / Place,Holdings,Flock / {TOWNS}")
    assert cells(path)[1] == 5
    with pytest.raises(BurnishError, match="row 8: another table"):
        cells(path, ["Town", "Farms"])


def test_what_is_set_aside_is_a_warning_and_a_plain_table_gives_none(saved, caplog):
    with caplog.at_level(logging.WARNING):
        burnish.read(saved(f"Town,Farms,Sheep / {TOWNS} /  / Ayr,5,6"))
        assert not caplog.records
        burnish.read(saved(f"Census / Town,Farms,Sheep / {TOWNS} / Total,1663,3214"))
    assert [record.getMessage().split(": ")[1] for record in caplog.records] == [
        "Set aside row 1",
        "Set aside row 8",
    ]


def test_a_line_with_a_separator_too_few_is_named(saved):
    raw = Source(saved(f"Town,Farms,Sheep / {TOWNS} / Ayr5,6 / Ross,7,")).load()
    assert [str(warning)[:22] for warning in raw.warnings] == ["Row 7 has fewer fields"]


def test_scratch_work_beside_a_sheets_table_is_set_aside(workbook):
    def finish(_, sheet):
        for row in range(3, 6):
            sheet.write_row(row, 3, [1, 2, 3, 4, 5, 6])

    rows = [("Order", "Shop"), *((n, f"Shop {n % 3}") for n in range(20))]
    raw = Source(workbook(finish, Data=rows)).load()
    assert (raw.cells.columns, raw.cells.height) == (["Order", "Shop"], 20)
    assert "18 cells beside the table" in str(raw.warnings[0])


def test_the_first_rows_of_a_sparse_matrix_are_not_a_preamble(saved):
    rows = [f"Q{n}. number," + "," * (n // 6) + f"0.7{n}" for n in range(24)]
    assert cells(saved(" / ".join(["Loadings", ",1,2,3,4", *rows])))[1] == 24


def test_blocks_that_differ_only_in_their_corner_share_their_columns(saved):
    text = f"East,Farms,Sheep / {TOWNS} /  / West,Farms,Sheep / {TOWNS}"
    assert cells(saved(text)) == (["East", "Farms", "Sheep"], 10)


def test_a_labelled_row_set_off_under_a_long_table_is_a_total(saved):
    rows = " / ".join(f"CO2,Land {n},0.{n + 11}" for n in range(25))
    assert cells(saved(f"Gas,Country,Rate / {rows} /  / CO2,GLOBAL TOTAL,0.2"))[1] == 25


def test_tables_side_by_side_of_different_lengths_are_parted(saved):
    text = "Town,Farms,,Van,Load / York,4,,V1,7 / Ely,5,,V2,9 / ,,,V3,2 / ,,,V4,6"
    raw = Source(saved(text)).load()
    assert raw.cells.rows() == [("York", "4"), ("Ely", "5")]
    assert "10 cells beside the table, in D1:E5" in str(raw.warnings[0])


def test_whole_steps_name_columns_over_rows_that_also_run_in_steps(saved):
    text = "Offset,-400,-200,0,200 / Depth,80.5,75.5,70.5,65.5 / Width,9.5,8.5,7.5,6.5"
    assert cells(saved(text)) == (["Offset", "-400", "-200", "0", "200"], 2)


def test_under_a_header_that_is_given_only_units_and_the_like_are_set_aside(saved, rows_of):
    path = saved(f"Day,Level,Flow / ,cm,kg / kind,high,low / {BODY}")
    assert rows_of(path, header_row=1)[1] == ("kind", "high", "low")


def test_a_stray_separator_in_a_lone_column_makes_no_second(saved):
    names = [f"Diner {'abcdefgh'[n % 8] * (n % 7 + 1)} on {n} High St" for n in range(90)]
    names[20] = "Fish | Chips"
    assert cells(saved(" / ".join(["name", *names]))) == (["name"], 90)


def test_sparse_rows_at_the_end_are_data_if_such_rows_are_usual(saved):
    rows = [
        f"Episode {'abcde'[n % 5]},,{n},4" if n % 4 == 0 else f",Actor {'x' * n},,"
        for n in range(43)
    ]
    assert cells(saved(" / ".join(["title,name,episode,season", *rows])))[1] == 43


def test_a_name_that_ends_in_date_is_no_label_though_it_starts_like_one(saved, rows_of):
    quarters = [f"{year}-{month:02}" for year in (1999, 2000) for month in (1, 4, 7, 10)]
    path = saved(" / ".join(["REF_DATE,VALUE", *(f"{quarter},7" for quarter in quarters)]))
    assert str(rows_of(path)[2][0]) == "1999-04-01"


@pytest.mark.parametrize("note", ["旋转在 7 次迭代后收敛。", "It took seven more rounds."])
def test_a_sentence_under_rows_of_longer_names_is_a_note(saved, rows_of, note):
    rows = [f"Question {n} on how much exercise you take in a week,0.{n}5,0.3" for n in range(6)]
    assert len(rows_of(saved(" / ".join(["Item,First,Second", *rows, f"{note},,"])))) == 7


def test_a_first_word_that_is_like_the_rest_and_comes_again_is_data(saved, rows_of):
    brands = [
        "三只松鼠",
        "上好佳",
        "东鹏特饮",
        "乐事",
        "今麦郎",
        "三只松鼠",
        "鲜橙多",
        "齐心",
        "农夫山泉",
    ]
    assert rows_of(saved(" / ".join(brands)))[1:] == list(zip(brands))


def test_quoted_row_numbers_are_row_names_whatever_the_first_name(saved, rows_of):
    path = saved('"id","light" / "1","a7",426 / "2","b2",429 / "3","c4",431')
    assert rows_of(path)[:2] == [("column_1", "id", "light"), (1, "a7", 426)]


def test_a_header_that_is_a_name_short_of_every_row_is_a_warning(saved, rows_of, caplog):
    assert rows_of(saved("id,light / 1,7,426 / 2,2,429 / 3,4,431"))[0][0] == "id"
    assert "more fields than the header has names" in caplog.text


def test_a_log_shows_its_order_of_days_by_the_times_in_the_next_column(saved, rows_of):
    lines = [f"0{day}/11/2024,{hour}:01:00,15.7" for day in range(1, 5) for hour in range(24)]
    assert str(rows_of(saved(" / ".join(["Date,Time,Warmth", *lines])))[1][0]) == "2024-11-01"


def test_a_note_with_a_separator_in_it_goes_with_the_notes_around_it(saved, rows_of):
    rows = [f"A{n}A,Town {n},North,4{n},2{n}" for n in range(6)]
    notes = ["", "Note:", "Reserves,T = some were left out", "Source: the census"]
    assert len(rows_of(saved(" / ".join(["Code,Name,Area,People,Homes", *rows, *notes])))) == 7


def test_an_empty_form_has_its_header_under_its_instructions(workbook, rows_of):
    notes = [
        ("注意：",),
        ("1.请不要修改已有的信息",),
        ("2.仅在蓝色区域填写",),
        ("3.不要有空格",),
        (),
    ]
    names = ("供应商ID", "第01周", "第02周", "第03周")
    path = workbook(Data=[*notes, names, *((f"S{n:03}",) for n in range(1, 20)), ("合计", 0, 0, 0)])
    assert rows_of(path) == [names, *((f"S{n:03}", None, None, None) for n in range(1, 20))]


def test_a_name_for_the_rows_under_a_row_of_years_is_part_of_the_header(saved, rows_of):
    path = saved("Period,2010,2011,2012 / Region,,, / Kent,361,367,376 / Fife,305,311,303")
    assert rows_of(path)[:2] == [("Period Region", "2010", "2011", "2012"), ("Kent", 361, 367, 376)]


def test_a_header_of_words_may_come_again_with_a_change(saved, rows_of):
    lines = [
        *(
            "单位,姓名,考勤情况,带星号为在编",
            "司法局,申晓定,早退,",
            "司法局,马玲,事假,",
            "司法局,张焱,迟到,",
        ),
        *(
            "单位,姓名,考勤情况,另见附表",
            "卫健委,邓一,病假,",
            "卫健委,白璐,公假,",
            "卫健委,李洋,迟到,",
        ),
    ]
    table = rows_of(saved(" / ".join(lines)))
    assert (table[0][:2], len(table)) == (("单位", "姓名"), 7)


def test_a_header_of_two_rows_may_have_passed_through_pandas(saved, rows_of):
    answers = " / ".join(f"{n}70,Yes,{n % 3 + 1},{3 - n % 3}" for n in range(1, 9))
    path = saved(f"Id,Fan?,Rank them,Unnamed: 3 / ,Response,First film,Second film / {answers}")
    assert rows_of(path)[0] == (
        "Id",
        "Fan? Response",
        "Rank them First film",
        "Rank them Second film",
    )


def test_the_levels_of_names_that_pandas_writes_are_no_data(saved, rows_of):
    lines = "years,1,2,3,4 / chance,1.0,0.5,0.33,0.25 / minutes,,,,"
    rows = " / ".join(f"{5 * n},8.{n},11.{n},12.{n},14.{n}" for n in range(1, 7))
    assert [row[0] for row in rows_of(saved(f"{lines} / {rows}"))[1:]] == [5, 10, 15, 20, 25, 30]


def test_the_name_of_an_index_under_two_rows_of_words_names_its_column(saved, rows_of):
    path = saved(",price,price / ,mean,max / city,, / York,3.5,7 / Bath,4.5,9 / Hull,2.5,4")
    assert rows_of(path)[:2] == [("city", "price mean", "price max"), ("York", 3.5, 7)]


def test_a_currency_code_on_a_few_prices_is_not_taken_for_all(saved, rows_of):
    path = saved("item,price / a,38.99 / b,8.49 / c,69.71 gbp / d,12.95")
    assert rows_of(path)[3] == ("c", "69.71 gbp")
