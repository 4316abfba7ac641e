"""Make the churn example's files: SYNTHETIC customers of a telephone company.

Every value is drawn from a formula here. None describes a real person.
"""

import csv
import math
import random
from pathlib import Path

HEADER = [
    "Customer",
    "Gender",
    "Age",
    "Region",
    "Contract",
    "Months",
    "Internet",
    "Monthly bill",
    "Payment",
    "Support calls",
]
# Each choice, with what it adds to the log-odds of leaving. Gender and region add nothing.
CONTRACTS = {"Monthly": 1.0, "One year": -0.4, "Two years": -1.6}
INTERNET = {"Fibre": 0.3, "DSL": 0.0, "No internet": -0.5}
PAYMENTS = {"Card": -0.1, "Direct debit": -0.4, "Cheque": 0.6}
BILLS = {"Fibre": 85, "DSL": 55, "No internet": 24}
random_ = random.Random(11)


def customer(number: int) -> tuple[list[object], str]:
    contract = random_.choices(list(CONTRACTS), [50, 27, 23])[0]
    months = min(72, 1 + int(random_.expovariate(1 / (18 if contract == "Monthly" else 38))))
    internet = random_.choices(list(INTERNET), [45, 35, 20])[0]
    bill = BILLS[internet] * random_.lognormvariate(0, 0.18)
    payment, age = random_.choice(list(PAYMENTS)), random_.randint(19, 84)
    calls = min(9, int(random_.expovariate(0.65)))
    odds = CONTRACTS[contract] + INTERNET[internet] + PAYMENTS[payment] - 2.6
    odds += 1.8 * math.exp(-months / 9) + 0.018 * (bill - 60) + 0.55 * max(calls - 1, 0)
    odds += 0.5 * (age < 30)
    cells = [
        f"C-{number:05}",
        random_.choice(["Female", "Male"]),
        random_.choices([age, ""], [96, 4])[0],
        random_.choice(["North", "South", "East", "West"]),
        random_.choices([contract, contract.lower()], [97, 3])[0],
        months,
        internet,
        f"${bill:.2f}",
        payment,
        calls,
    ]
    return cells, "Yes" if random_.random() < 1 / (1 + math.exp(-odds)) else "No"


def write(name: str, numbers: range, is_labelled: bool) -> None:
    rows = [[*HEADER, "Churn"], *([*cells, left] for cells, left in map(customer, numbers))]
    with (Path(__file__).parent / name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            row if is_labelled else row[:-1] for row in rows
        )


def main() -> None:
    write("churn.csv", range(1, 2001), is_labelled=True)
    write("customers.csv", range(2001, 3001), is_labelled=False)
    write("churn_next_month.csv", range(3001, 3801), is_labelled=True)


if __name__ == "__main__":
    main()
