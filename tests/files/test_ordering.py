import random

import pytest

import burnish
from burnish.files.ordering import in_natural_order

ORDERS = """1|2|10|2000|3000
week 2|Week 10|week_11
January|February|April|Sept|December
SalesJan|SalesFeb|SalesApr
cost jan|cost apr|sales jan|sales apr
Nov 2023|December_2023|Jan2024|April 2024
2023 Dec|2024 Jan|2024 Apr
Nov-23|Dec-23|Jan-24|Feb-24
Jan 30|Jan 31|Feb 1|Feb 2
30 Dec 2023|2 Jan 2024|10 Jan 2024
Dec 30, 2023|Jan 2nd, 2024|Jan 10, 2024
30Dec23|02Jan24|10Jan24
01 January|02 February|04 April|10 October
01 April|02 May|10 January
Januar|März|Mai|Dezember
Q3 2023|Q4 2023|Q1 2024
Q4 FY23|Q1 FY24
11-2023|12-2023|1-2024|02-2024
30.12.2023|31.01.2024|01.02.2024
12-30-2023|01-31-2024|02-01-2024
12_2024|13_2023|14_2022
一月|二月|三月|十月|十一月|十二月
1月|2月|三月|10月
2023年12月|2024年1月|2024年十月
第一季度|第二季度|第三季度|第四季度
Ann|Jan|Zoe"""


@pytest.mark.parametrize("order", ORDERS.splitlines())
def test_names_come_in_the_order_of_their_numbers_and_dates(order):
    names = [f"{stem}.xlsx" for stem in order.split("|")]
    assert in_natural_order(random.Random(0).sample(names, len(names))) == names


def test_a_folder_is_stacked_by_the_calendar(tmp_path):
    for number, month in enumerate(("January", "February", "April")):
        (tmp_path / f"{month}.csv").write_text(f"name,n\nAnn,{number}\n")
    assert burnish.clean(tmp_path).table["n"].to_list() == [0, 1, 2]
