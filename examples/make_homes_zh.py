"""Make the Chinese example: SYNTHETIC second-hand homes, typed as untidily as real ones are.

Every value is drawn from a formula here. None describes a real home.
"""

import csv
import datetime as dt
import random
from pathlib import Path

import xlsxwriter

HEADER = [
    "房源编号",
    "城区",
    "户型",
    "面积",
    "楼层",
    "建成年份",
    "装修",
    "有电梯",
    "挂牌日期",
    "亮点",
]
PRICES = {
    "朝阳区": 7.2,
    "海淀区": 9.0,
    "丰台区": 5.6,
    "通州区": 4.1,
    "昌平区": 3.9,
}  # 万 a square metre
FINISHES = {"精装": 1.08, "简装": 1.0, "毛坯": 0.93}
MERITS = {"近地铁": 1.07, "学区房": 1.15, "南北通透": 1.04, "满五唯一": 1.02, "临街": 0.94}
VARIANTS = {
    "朝阳区": ["朝阳", "朝陽區"],
    "海淀区": ["海淀", "海淀区 "],
    "丰台区": ["丰台", "豐台區"],
    "精装": ["精裝"],
    "是": ["Y"],
    "否": ["N"],
}
random_ = random.Random(7)


def as_typed(word: str) -> str:
    return random_.choice(VARIANTS.get(word, [word])) if random_.random() < 0.06 else word


def home(number: int) -> tuple[list[object], float]:
    district, finish = random_.choice(list(PRICES)), random_.choice(list(FINISHES))
    rooms, built = random_.randint(1, 4), random_.randint(1980, 2022)
    area = random_.gauss(28 + 22 * rooms, 9)
    storeys = random_.choice([6, 11, 18, 28])
    has_lift = storeys > 6 or random_.random() < 0.1
    merits = random_.sample(list(MERITS), random_.randint(0, 3))
    listed = dt.date(2024, 1, 1) + dt.timedelta(random_.randrange(700))
    price = area * PRICES[district] * FINISHES[finish] * (1 + 0.005 * (built - 2000))
    price *= 1.04 if has_lift else 1
    for merit in merits:
        price *= MERITS[merit]
    cells = [
        f"BJ{number:06}",
        as_typed(district),
        f"{rooms}室{1 + rooms // 3}厅",
        random_.choices([f"{area:.1f}平米", f"{area:.1f}㎡", "暂无"], [88, 10, 2])[0],
        f"{random_.choice('低中高')}楼层(共{storeys}层)",
        random_.choices([built, -999, "不详"], [96, 2, 2])[0],
        as_typed(finish),
        as_typed("是" if has_lift else "否"),
        random_.choice([f"{listed.year}年{listed.month}月{listed.day}日", f"{listed:%Y/%m/%d}"]),
        "，".join(merits),
    ]
    return cells, price * random_.lognormvariate(0, 0.05)


def main() -> None:
    folder, homes = Path(__file__).parent, [home(number) for number in range(1, 1001)]
    with xlsxwriter.Workbook(folder / "二手房.xlsx") as book:
        book.set_properties({"title": "合成数据", "created": dt.datetime(2027, 1, 1)})
        sheet = book.add_worksheet("房源")
        sheet.write("A1", "二手房挂牌信息（合成数据，由 make_homes_zh.py 生成）")
        sheet.write_row(2, 0, [*HEADER, "总价"])
        for row, (cells, price) in enumerate(homes, start=3):
            asked = random_.choices([f"{price:.0f}万", "面议"], [98, 2])[0]
            sheet.write_row(row, 0, [*cells, asked])
        sheet.write(len(homes) + 4, 0, "注：面积以业主提供的为准。")
    # Chinese Excel saves CSV as GBK.
    with (folder / "新房源.csv").open("w", encoding="gbk", newline="") as file:
        rows = [HEADER, *(home(number)[0] for number in range(2001, 2021))]
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
