"""Make the demo's files: SYNTHETIC flats for sale, saved as untidily as real ones are.

Every value is drawn from a formula here. None describes a real flat.
"""

import csv
import datetime as dt
import random
from pathlib import Path

import xlsxwriter

HEADER = ["Listing", "District", "Layout", "Area", "Floor", "Built", "Heating", "Listed", "Remarks"]
DISTRICTS = {"Riverside": 1.35, "Northgate": 1.0, "Harbourside": 1.5, "Millbrook": 0.8, "朝阳": 1.6}
REMARKS = {
    "newly renovated": 1.12,
    "needs work": 0.85,
    "near the metro": 1.08,
    "quiet street": 1.02,
    "facing a busy road": 0.93,
    "南北通透": 1.05,
    "with balcony": 1.03,
    "tenant in place": 0.96,
}
random_ = random.Random(7)


def mistyped(word: str) -> str:
    at = random_.randrange(1, len(word))
    slips = [word.upper(), f" {word} "] + [word[:at] + word[at + 1 :]] * 2 * (len(word) > 5)
    return random_.choice(slips) if random_.random() < 0.06 else word


def flat(number: int) -> tuple[list[object], float]:
    district, rooms = random_.choice(list(DISTRICTS)), random_.randint(1, 4)
    area, built = random_.gauss(28 + 22 * rooms, 9), random_.randint(1965, 2022)
    storeys = random_.choice([4, 6, 12, 24])
    floor, remarks = (
        random_.randint(1, storeys),
        random_.sample(list(REMARKS), random_.randint(0, 3)),
    )
    listed = dt.date(2024, 1, 1) + dt.timedelta(random_.randrange(700))
    price = 3100 * area * DISTRICTS[district] * (1 + 0.006 * (built - 1990)) * (1 + 0.008 * floor)
    for remark in remarks:
        price *= REMARKS[remark]
    cells = [
        f"F-{number:05}",
        mistyped(district),
        f"{rooms} bed {1 + rooms // 3} bath",
        random_.choices([f"{area:.1f} m²", f"{area / 0.0929:,.0f} sqft", "N/A"], [90, 8, 2])[0],
        f"{floor} of {storeys}",
        random_.choices([built, -999, "unknown"], [96, 2, 2])[0],
        mistyped(random_.choice(["Central", "Electric", "None"])),
        listed.strftime(random_.choice(["%d/%m/%Y", "%d/%m/%Y", "%d %b %Y"])),
        ", ".join(remarks),
    ]
    return cells, round(price * random_.lognormvariate(0, 0.05), -3)


def main() -> None:
    folder, flats = Path(__file__).parent, [flat(number) for number in range(1, 1201)]
    with xlsxwriter.Workbook(folder / "flats.xlsx") as book:
        book.set_properties({"title": "Synthetic data", "created": dt.datetime(2027, 1, 1)})
        sheet = book.add_worksheet("Flats")
        sheet.write("A1", "Flats for sale (synthetic data, made by make_flats.py)")
        sheet.write_row(2, 0, [*HEADER, "Price"])
        for row, (cells, price) in enumerate(flats, start=3):
            asked = random_.choices([f"${price:,.0f}", "Ask for price"], [98, 2])[0]
            sheet.write_row(row, 0, [*cells, asked])
        sheet.write(len(flats) + 4, 0, "* Areas are as the sellers gave them.")
    with (folder / "new_flats.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [HEADER, *(flat(n)[0] for n in range(2001, 2021))]
        )


if __name__ == "__main__":
    main()
