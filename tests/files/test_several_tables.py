"""Sheets with several tables, side by side or stacked, and rows of workings at a table's ends."""

import pytest

import burnish
from burnish import BurnishError
from burnish.files.options import ReadOptions
from burnish.files.source import Source

TOWNS = ["York", "Bath", "Hull", "Ely", "Rye", "Wells", "Leeds", "Derby", "Truro", "Ripon", "Looe"]
FARMS = [
    ("Town", "Farms", "Sheep"),
    *((town, 14 + n * n % 7, 310 + n * 37 % 90) for n, town in enumerate(TOWNS)),
]
VANS = [("Van", "Load"), ("Ford", 7.5), ("Fiat", 9.0), ("Opel", 2.5), ("Iveco", 6.0)]


def side_by_side(left, right, down=0, gap=1):
    right = [()] * down + right
    blank = (None,) * len(left[0])
    return [
        (*(left[n] if n < len(left) else blank), *[None] * gap, *(right[n : n + 1] or [()])[0])
        for n in range(max(len(left), len(right)))
    ]


@pytest.fixture(params=["csv", "xlsx"])
def sheet(request, saved, workbook):
    def save(rows):
        if request.param == "xlsx":
            return workbook(Data=rows)
        return saved(" / ".join(",".join("" if c is None else str(c) for c in r) for r in rows))

    return save


@pytest.mark.parametrize(("down", "place"), [(0, "E1:F5"), (3, "E4:F8"), (10, "E11:F15")])
def test_a_table_beside_the_first_is_set_aside_and_can_be_chosen(
    sheet, rows_of, caplog, down, place
):
    path = sheet(side_by_side(FARMS, VANS, down))
    assert rows_of(path) == FARMS
    assert f"10 cells beside the table, in {place}" in caplog.text
    assert rows_of(path, cell_range=place) == VANS
    assert rows_of(path, expected=VANS[0]) == VANS


def test_a_far_larger_table_is_read_though_it_is_second(sheet, rows_of):
    path = sheet(side_by_side(VANS, FARMS))
    assert rows_of(path) == FARMS
    assert Source(path).load().addresses("Farms", [0]).to_list() == ["E2"]


@pytest.mark.parametrize(
    "right",
    [
        [("Cows", "Pigs"), *((n, 30 - n) for n in range(11))],
        [("Town", "Pigs"), *((town, 4) for town in TOWNS[:6])],
        [("Remarks",), ("Flooded",), ("New owner",)],
        [("Sold", "Buyer"), (), (12, "Kerr"), (), (), (), (), (3, "Bell")],
    ],
)
def test_columns_of_the_same_rows_stay_past_an_empty_one(sheet, caplog, right):
    table = burnish.read(sheet(side_by_side(FARMS, right)))
    assert table.shape == (11, 3 + len(right[0]))
    assert not caplog.text


def test_a_list_in_two_panels_loses_no_row(sheet, caplog):
    table = burnish.read(sheet(side_by_side(FARMS[:8], [FARMS[0], *FARMS[8:]])))
    assert [*table["Town"], *table["Town_2"].drop_nulls()] == TOWNS
    assert "from E on may be a second table" in caplog.text


def test_a_recipe_that_knows_both_sides_keeps_both(sheet, rows_of):
    names = (*FARMS[0], *VANS[0])
    assert rows_of(sheet(side_by_side(FARMS, VANS)), expected=names)[0] == names


def test_the_totals_row_of_a_table_at_the_side_is_not_the_main_ones(workbook, rows_of):
    def finish(_, sheet):
        columns = [{"header": "Van", "total_string": "Total"}, {"header": "Load"}]
        sheet.add_table("E1:F6", {"total_row": True, "columns": columns, "data": VANS[1:]})

    assert rows_of(workbook(finish, Data=FARMS)) == FARMS


@pytest.mark.parametrize("title", [[], [("Transport",)]])
def test_a_table_right_under_another_is_set_aside(sheet, rows_of, title):
    assert rows_of(sheet([*FARMS, *title, *VANS])) == FARMS


def test_a_title_over_a_repeated_header_is_no_row(sheet, rows_of):
    assert rows_of(sheet([*FARMS[:6], (), ("The south",), FARMS[0], *FARMS[6:]])) == FARMS


@pytest.mark.parametrize(
    "workings",
    [
        [("Max", 18, 391), ("Min", 14, 310), ("Std dev", 1.5, 26.9), ("Count", 11, 11)],
        [("ave.", 15.9, 347.7)],
        [("最高分", 18, 391), ("平均分", 15.91, 347.73)],
        [(), (None, "Rent", 0.4), (None, "Feed", 2.2)],
    ],
)
def test_workings_under_a_table_are_set_aside(sheet, rows_of, workings):
    assert rows_of(sheet([*FARMS, *workings])) == FARMS


@pytest.mark.parametrize("last", [("Max", 15, 320), ("Average", 40, 20), ("Ayr", "closed", None)])
def test_a_last_row_that_only_sounds_like_workings_stays(sheet, caplog, last):
    assert burnish.read(sheet([*FARMS, last])).height == 12
    assert not caplog.text


def test_figures_with_no_name_at_the_end_stay_with_a_warning(sheet, caplog):
    assert burnish.read(sheet([*FARMS, (None, 1.4, 0.7)])).height == 12
    assert "Kept row 13: it has figures but no name" in caplog.text


def test_a_first_total_need_not_add_up_if_small_figures_are_withheld(sheet, rows_of):
    assert rows_of(sheet([FARMS[0], ("Total", 190, 4200), *FARMS[1:]])) == FARMS


def test_a_sheet_of_many_small_tables_gives_way_to_the_data(workbook, rows_of):
    blocks = [
        [(f"By {n}", f"Mean {n}"), ("a", 1.5), ("b", 2.5), ("c", 4.5), ()] for n in "stuvwxyz"
    ]
    data = [("Order", "Price"), *((f"K-{n}", n % 9 + 0.5) for n in range(99))]
    assert (
        rows_of(workbook(Board=[row for block in blocks for row in block] * 2, Data=data)) == data
    )


def test_a_form_whose_columns_are_yet_to_be_filled_has_their_names(sheet, rows_of):
    rows = rows_of(sheet([("Molecule", "Energy", "Bond", "Gap"), *((town,) for town in TOWNS)]))
    assert rows[:2] == [("Molecule", "Energy", "Bond", "Gap"), ("York", None, None, None)]


def test_a_corner_that_labels_the_years_is_in_no_name(sheet, rows_of):
    rows = [(town, "Urban", 40.5 + n, 60.5 - n) for n, town in enumerate(TOWNS)]
    path = sheet([("Period", None, 2021, 2022), ("Area", "Residence"), *rows])
    assert rows_of(path)[0] == ("Area", "Residence", "2021", "2022")


def test_a_range_may_be_whole_columns_and_keeps_the_addresses(sheet):
    raw = Source(sheet(FARMS), ReadOptions(cell_range="$b:$z")).load()
    assert raw.cells.shape == (11, 2)
    assert raw.addresses("Sheep", [10]).to_list() == ["C12"]


@pytest.mark.parametrize(
    ("text", "fault"), [("B2", "not a range"), ("C9:A1", "not a range"), ("H1:J9", "no data in H1")]
)
def test_a_range_that_is_none_or_is_empty_is_refused(sheet, text, fault):
    with pytest.raises(BurnishError, match=fault):
        burnish.read(sheet(FARMS), cell_range=text)


def test_a_table_under_a_gap_may_be_headed_by_figures(sheet, rows_of):
    first = [("Run", "Small", "Large", "Huge"), *((n, n / 4, n * 9, n * 80) for n in range(1, 9))]
    second = [(None, 10, "mean"), *((n, n / 8, n / 7) for n in range(1, 9))]
    assert rows_of(sheet([*first, (), *second])) == first


def test_a_word_among_a_lists_values_starts_no_table(sheet):
    rows = [(None, "x"), ("statistic", 0.06), ("df", 1), ("p", 0.79), ("method", "Chi-squared")]
    assert burnish.read(sheet([*rows, ("seen", 7), ("expected", 7.5), ("left", 0.2)])).height == 7


def test_a_sparse_matrix_keeps_its_names(sheet, rows_of):
    stops = [f"Stop {n}" for n in range(36)]
    rows = [(stop, *[None] * (n + 1), 2.5 + n) for n, stop in enumerate(stops[:-1])]
    assert rows_of(sheet([(None, *stops), *rows]))[0] == ("column_1", *stops)


def test_total_in_a_list_of_words_is_one_of_them(sheet):
    assert burnish.read(sheet([("Word",), ("abase",), ("subtotal",), ("woful",)])).height == 3


def test_a_form_is_a_warning(sheet, caplog):
    cells = [19, "per user", 4, "on request", True, "by email", 3.5, "weekly", 12, "flat"]
    burnish.read(
        sheet([("Point", "Ours", "Theirs"), *zip(TOWNS, cells, cells[::-1], strict=False)])
    )
    assert "mix words with figures" in caplog.text


def test_a_file_with_tabs_and_no_quoting_may_start_a_cell_with_a_quote(saved, rows_of):
    path = saved('Id\tText\tMark / 1\t" It does not fit .\t4 / 2\tIt fits .\t5', "a.tsv")
    assert rows_of(path)[1:] == [(1, '" It does not fit .', 4), (2, "It fits .", 5)]


def test_rankings_side_by_side_stay_with_a_warning(sheet, caplog):
    right = [("Town", "Pigs"), *((town, 40 - n) for n, town in enumerate(sorted(TOWNS)))]
    assert burnish.read(sheet(side_by_side(FARMS, right))).shape == (11, 5)
    assert "from E on may be a second table" in caplog.text


def test_tallies_under_columns_of_truth_values_are_set_aside(sheet):
    rows = [(*row, row[1] > 15, row[2] > 350) for row in FARMS[1:]]
    tallies = [(None, None, None, 6, 5), (None, None, None, "TP", "FN")]
    assert burnish.read(sheet([(*FARMS[0], "Many", "Large"), *rows, *tallies])).height == 11


def test_an_empty_form_may_have_amounts_for_names(sheet, rows_of):
    names = [f"{n} s" for n in range(5)]
    assert rows_of(sheet([(None, *names), *zip(TOWNS)]))[0] == ("column_1", *names)


def test_a_short_lookup_list_left_of_a_long_table_is_set_aside(sheet, rows_of):
    orders = [("Order", "Town", "Units"), *((n + 500, TOWNS[n % 11], n % 9) for n in range(200))]
    lookup = [("Lookup", None), ("Units", "Size"), (1, "Small"), (4, "Medium"), (7, "Large")]
    assert rows_of(sheet(side_by_side(lookup, orders))) == orders


def test_short_tables_under_one_corner_name_are_told_apart(sheet, rows_of):
    def trial(*names):
        return [("Run", *names), (1, 16.5, 107), (2, 19.5, 131), (3, 13.5, 76), ()]

    path = sheet([*trial("Left", "Right"), *trial("Up", "Down"), *trial("In", "Out")])
    assert rows_of(path) == trial("Left", "Right")[:-1]


def test_a_register_is_headed_by_its_days_though_a_tally_follows_them(sheet, rows_of):
    days = [*range(7, 12), *range(14, 19), 21, 22, 12]
    marks = [
        (town, *(1 if (n + day) % 5 == 0 else None for day in days)) for n, town in enumerate(TOWNS)
    ]
    assert rows_of(sheet([("Pupil", *days), *marks]))[0][:3] == ("Pupil", "7", "8")


MONTHS = [("Jan", 410, 7), ("Feb", 385, 9), ("Mar", 502, 4)]


@pytest.mark.parametrize("headings", [("2022", "2023"), ("North", "South")])
def test_headings_in_the_body_become_a_column(sheet, rows_of, headings):
    names = ("Month", "Sales", "Staff")
    path = sheet([names, *(row for heading in headings for row in [(heading,), *MONTHS])])
    grouped = [(*row, heading) for heading in headings for row in MONTHS]
    assert [tuple(map(str, row)) for row in rows_of(path)] == [
        tuple(map(str, row)) for row in [(*names, "group"), *grouped]
    ]


def test_a_recipe_says_whether_a_lone_cell_is_a_heading(sheet, rows_of):
    names = ("Month", "Sales", "group")
    path = sheet([names, ("North",), *MONTHS])
    assert rows_of(path, expected=(*names, "group_2"))[1] == (*MONTHS[0], "North")
    assert rows_of(path, expected=names)[1] == ("North", None, None)


def test_names_with_no_figures_are_no_headings(sheet, rows_of):
    rows = [FARMS[0], ("Bude", None, None), *FARMS[1:5], ("Deal", None, None), *FARMS[5:]]
    assert rows_of(sheet(rows)) == rows


def test_pivot_tables_under_one_another_are_told_apart(sheet, rows_of):
    first = [("Row Labels", "Vans", "Cars"), ("Jan", 10, 21), ("Feb", 5, 32), ("Mar", 13, 30)]
    second = [("Row Labels", "Sum of Net", None), ("Firms", 2178, 4), ("People", 3916, 7)]
    third = [("Row Labels", "Sum of Tax", 55), ("North", 161, None), ("South", 232, None)]
    assert rows_of(sheet([*first, (), *second, *third])) == first


def test_a_matrix_of_another_width_under_the_first_is_set_aside(sheet, rows_of):
    wide = [(6, 2, 60), (4, 9, 55), (5, 2, 51), (7, 6, 43)]
    assert rows_of(sheet([*wide, (), (0, 19), (1, 0), (0, 11), (34, 7)]))[1:] == wide


def test_indented_names_show_a_heading_and_how_far_it_reaches(sheet, rows_of):
    ages = [("Age",), ("  Young", 29, 15), ("  Old", 30, 16)]
    path = sheet([("Label", "Leeds", "York"), ("Homes", 21, 11), *ages, ("Cars", 12, 9)])
    assert [row[::3] for row in rows_of(path)] == [
        ("Label", "group"),
        ("Homes", None),
        ("Young", "Age"),
        ("Old", "Age"),
        ("Cars", None),
    ]


def test_a_title_over_each_block_is_part_of_its_names(sheet, rows_of):
    days = [(n, 130 - n * n, 7.5, None, n, 98 + n % 3, 2.5) for n in range(1, 7)]
    names = ("Day", "Water", "Food", None, "Day", "Water", "Food")
    path = sheet([(None, "First", None, None, None, "Second"), (), names, *days])
    assert rows_of(path)[0][2:4] == ("First Food", "Second Day")


def test_remarks_under_each_column_of_values_are_a_note(sheet, rows_of):
    remarks = (
        "Remark",
        *(
            f"Counted at the {time} of the year by the parish clerk himself"
            for time in ("start", "end")
        ),
    )
    assert rows_of(sheet([*FARMS, remarks])) == FARMS


def test_lone_figures_under_a_very_long_table_are_workings(sheet, rows_of):
    rows = [
        ("Town", "Day", "Rain", "Sun"),
        *((TOWNS[n % 11], f"D-{n}", n % 7, n % 5) for n in range(120)),
    ]
    assert rows_of(sheet([*rows, (None, None, 0.98, None), (None, None, 0.7, None)])) == rows


def test_a_pivot_table_with_names_of_its_own_gives_way_to_the_data(workbook, rows_of):
    pivot = [("Row Labels", "Flocks"), ("North", 14), ("South", 17)]
    assert rows_of(workbook(Summary=pivot, Data=FARMS)) == FARMS


def test_footnotes_under_the_first_columns_do_not_part_them_from_the_rest(sheet, rows_of):
    rows = [(town, town[:2].upper(), None, *figures * 4) for town, *figures in FARMS[1:]]
    notes = [(), ("Notes",), *((f"({n}) Counted in the spring of the year",) for n in range(1, 5))]
    table = rows_of(sheet([("Town", "Code", None, *"ABCDEFGH"), *rows, *notes]))
    assert [row[0] for row in table] == ["Town", *TOWNS]


def test_a_weighted_mean_under_a_gap_is_no_data(sheet, rows_of):
    assert rows_of(sheet([*FARMS, (), ("Weighted average for all", None, 351.5)])) == FARMS


def test_means_under_a_gap_do_not_take_a_last_row_with_no_label_with_them(sheet, rows_of):
    rows = [
        ("Band", "Low", "High", "Rate"),
        *(("Top" if n % 5 == 0 else None, n, n + 2, n / 8) for n in range(9)),
    ]
    means = [
        (),
        ("Weighted average", None, None, 0.45),
        (),
        ("Average of the top", None, None, 0.3),
    ]
    assert rows_of(sheet([*rows, *means])) == rows
