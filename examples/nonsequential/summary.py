"""Medians over seeds, from the tables `divergence` and `by-length`: one row a target and learner.

Usage: summary.py DIVERGENCE.tsv BY-LENGTH.tsv

gap_200 is a model's largest |log P - log Q| at length 200 or more. `tight` counts the seeds whose
bound is within 0.005 nats of the entropy, and `near` those whose gap_200 is at most 20.
"""

import csv
import sys
from collections import defaultdict
from statistics import median

TIGHT = 0.005
NEAR = 20
LONG = 200
COLUMNS = "target learner seeds kl divergence elbo_gap tight gap_200 near".split()

Row = dict[str, str]


def read(path: str) -> dict[tuple[str, str], list[Row]]:
    groups = defaultdict(list)
    with open(path, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            groups[row["tag.target"], row["learner"]].append(row)
    return groups


def numbers(rows: list[Row], column: str) -> list[float]:
    return [float(row[column]) for row in rows if row[column] != "NA"]


def middle(values: list[float]) -> str:
    return f"{median(values):.4g}" if values else "NA"


def long_gaps(rows: list[Row]) -> list[float]:
    by_model = defaultdict(list)
    for row in rows:
        if int(row["length"]) >= LONG:
            by_model[row["id"]].append(row)
    return [max(numbers(model, "max_abs_log_ratio")) for model in by_model.values()]


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    divergences, lengths = read(sys.argv[1]), read(sys.argv[2])
    if not divergences or not lengths:
        sys.exit("summary.py: a table has no rows")
    print(*COLUMNS, sep="\t")
    for key, rows in divergences.items():
        bounds, gaps = numbers(rows, "elbo_gap"), long_gaps(lengths[key])
        print(
            *key,
            len(rows),
            middle(numbers(rows, "kl")),
            middle(numbers(rows, "divergence")),
            middle(bounds),
            sum(bound <= TIGHT for bound in bounds) if bounds else "NA",
            middle(gaps),
            sum(gap <= NEAR for gap in gaps),
            sep="\t",
        )


if __name__ == "__main__":
    main()
