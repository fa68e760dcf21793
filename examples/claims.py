#!/usr/bin/env python3
"""Sets the paper's claims against a study's estimates.

    claims.py STUDY ESTIMATES.tsv    prints a verdict on each claim of that study
    claims.py --page MANUAL          prints the manual page, with every block between the lines
                                     .\\" claims: STUDY/results/RUN  and  .\\" end  made anew

pfsa-studies(7) states the rules. A claim is a family of contrasts, one for each level. Their
intervals are widened (Bonferroni) so that all of them hold together 95% of the time.
"""

import csv
import itertools
import math
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, str]
NEGLIGIBLE = 0.25  # a difference within this share of the means is no difference
LEAST_FREEDOM = 9  # of contrasts between rows: no interventional arm has under 10 automata
HOLDS, FAILS, MIXED, UNKNOWN = "holds", "does not hold", "depends on level", "too few runs"


def t_coverage(t: float, freedom: int) -> float:
    """P(|T| < t) for Student's T, by its finite series in cos(theta)."""
    theta = math.atan(t / math.sqrt(freedom))
    odd = freedom % 2
    term, total = math.cos(theta) if odd else 1.0, 0.0
    for k in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(theta) ** 2 * (k + 1) / (k + 2)
    return 2 / math.pi * (theta + math.sin(theta) * total) if odd else math.sin(theta) * total


def t_quantile(coverage: float, freedom: int) -> float:
    low, high = 0.0, 1e6
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if t_coverage(middle, freedom) < coverage else (low, middle)
    return high


def number(row: Row, column: str) -> float:
    return math.nan if row[column] == "NA" else float(row[column])


@dataclass
class Contrast:
    level: str
    value: float
    se: float
    freedom: int
    scale: float  # the mean of the two values compared


def own_contrast(row: Row, name: str) -> Contrast:
    """A row's `delta` or `diff`. Its degrees of freedom are read back from its 95% interval."""
    value, se = number(row, name), number(row, f"se_{name}")
    t = (number(row, f"{name}_hi") - value) / se if se > 0 else math.inf
    freedom = next((n for n in range(1, 200) if not t_coverage(t, n) < 0.95 - 1e-7), 200)
    return Contrast(row["level"], value, se, freedom, number(row, "mu_int") - value / 2)


def between(a: Row, b: Row, arm: str = "int") -> Contrast:
    """One row's mean less another's. Errors add as if independent, which pairing would lessen."""
    mean_a, mean_b = number(a, f"mu_{arm}"), number(b, f"mu_{arm}")
    se = math.hypot(number(a, f"se_{arm}"), number(b, f"se_{arm}"))
    freedom = min(LEAST_FREEDOM, *(max(int(row[f"n_{arm}"]) - 1, 1) for row in (a, b)))
    return Contrast(a["level"], mean_a - mean_b, se, freedom, (mean_a + mean_b) / 2)


def judge(claim: str, contrasts: Sequence[Contrast]) -> tuple[str, str]:
    """The verdict on "differ", "agree" or "above", and the contrast that is furthest from 0."""
    usable = [c for c in contrasts if c.se > 0 and math.isfinite(c.value)]
    if not usable:
        return UNKNOWN, "no level has an interval"
    reach = [c.se * t_quantile(1 - 0.05 / len(usable), c.freedom) for c in usable]
    pairs = list(zip(usable, reach, strict=True))
    above = any(c.value > r for c, r in pairs)
    below = any(c.value < -r for c, r in pairs)
    equal = len(usable) == len(contrasts) and all(
        abs(c.value) + r < NEGLIGIBLE * abs(c.scale) for c, r in pairs
    )
    if claim == "above":
        verdict = MIXED if above and below else HOLDS if above else FAILS if below else UNKNOWN
        verdict = FAILS if verdict == UNKNOWN and equal else verdict
    elif above or below or equal:
        differ = (above or below) and not equal
        verdict = HOLDS if differ == (claim == "differ") else FAILS
    else:
        verdict = UNKNOWN
    c, r = max(pairs, key=lambda pair: abs(pair[0].value) / pair[1])
    return verdict, f"{c.value:+.2g} [{c.value - r:+.2g}, {c.value + r:+.2g}] at {c.level}"


class Study:
    """Estimates as curves over the levels, by learner, rule and event."""

    def __init__(self, path: Path) -> None:
        self.curves: dict[tuple[str, str, str], list[Row]] = {}
        with path.open(newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                if "NA" not in (row["learner"], row["level"]):
                    key = (row["learner"].split(",")[0], row["rule"], row["event"])
                    self.curves.setdefault(key, []).append(row)
        self.arms = sorted({key[:2] for key in self.curves})

    def gaps(self, *events: str) -> Iterator[tuple[str, list[Contrast]]]:
        for key, rows in self.curves.items():
            if not events or key[2] in events:
                yield " ".join(key), [own_contrast(row, "delta") for row in rows]

    def harder(self, learner: str, rule: str, event: str, other: str) -> list[Contrast]:
        others = {row["level"]: row for row in self.curves[learner, rule, other]}
        rows = self.curves[learner, rule, event]
        return [between(row, others[row["level"]]) for row in rows if row["level"] in others]

    def diffs(self, *events: str) -> Iterator[tuple[str, list[Contrast]]]:
        for (learner, rule, event), rows in self.curves.items():
            if learner == "transformer" and (not events or event in events):
                yield f"{rule} {event}", [own_contrast(row, "diff") for row in rows]


# A claim: its wording, its kind, and a name and contrasts for each case of it.
Claim = tuple[str, str, list[tuple[str, list[Contrast]]]]


def parity_free(study: Study) -> Iterator[Claim]:
    def above_odd(learners: Sequence[str], *events: str) -> list[tuple[str, list[Contrast]]]:
        return [
            (f"{learner} {rule} {event}", study.harder(learner, rule, event, "state:odd"))
            for learner, rule in study.arms
            for event in events
            if learner in learners
        ]

    accepting = ("state:even", "state:free")
    yield "The arms differ at the accepting states (delta)", "differ", [*study.gaps(*accepting)]
    yield "The arms agree at odd (delta)", "agree", [*study.gaps("state:odd")]
    yield (
        "The accepting states are harder than odd (mu_int less odd's)",
        "above",
        above_odd(["lstm", "counts"], *accepting),
    )
    yield (
        "For the Transformer, free is harder than odd (mu_int less odd's)",
        "above",
        above_odd(["transformer"], "state:free"),
    )
    yield (
        "Free is harder for the Transformer than for the LSTM (diff)",
        "above",
        [*study.diffs("state:free")],
    )


def topologies(study: Study) -> Iterator[Claim]:
    lowest = [(" ".join(key), rows[:2]) for key, rows in study.curves.items() if len(rows) > 1]
    yield "The arms differ (delta)", "differ", [*study.gaps()]
    yield (
        "Observed, KL rises with the count at first (second level less first)",
        "above",
        [(name, [between(second, first, "obs")]) for name, (first, second) in lowest],
    )
    yield (
        "Intervened, it falls there (first level less second)",
        "above",
        [(name, [between(first, second)]) for name, (first, second) in lowest],
    )


def weights(study: Study) -> Iterator[Claim]:
    def pairs(learner: str, rule: str) -> Iterator[Contrast]:
        events = [key[2] for key in study.curves if key[:2] == (learner, rule)]
        for event, other in itertools.combinations(events, 2):
            for contrast in study.harder(learner, rule, event, other):
                contrast.level += f", {event} less {other}"
                yield contrast

    yield "The arms differ at each state (delta)", "differ", [*study.gaps()]
    yield (
        "Some states are harder than others (mu_int, over all pairs)",
        "differ",
        [(" ".join(arm), [*pairs(*arm)]) for arm in study.arms],
    )
    yield (
        "A state is harder for the Transformer than for the LSTM (diff)",
        "above",
        [*study.diffs()],
    )


STUDIES: dict[str, Callable[[Study], Iterator[Claim]]] = {
    "parity-free": parity_free,
    "topologies": topologies,
    "weights": weights,
}


def short(word: str) -> str:
    """A part in few letters: "odd" for state:odd, and "states" for state:*."""
    return re.sub(r"^state:(?=[a-z])", "", word).replace(":*", "s")


def report(name: str, path: Path) -> Iterator[str]:
    study = Study(path)
    rules = {rule for _, rule in study.arms}
    for wording, kind, cases in STUDIES[name](study):
        if cases:
            yield wording
        names = [" ".join(short(word) for word in c.split() if {word} != rules) for c, _ in cases]
        for case, (_, contrasts) in zip(names, cases, strict=True):
            verdict, evidence = judge(kind, contrasts)
            yield f"  {case:<{max(map(len, names))}}  {verdict:<13}  {evidence}"


def renew_block(match: re.Match[str]) -> str:
    run = match[1]
    path = Path(__file__).parent / run / "estimates.tsv"
    lines = report(run.split("/")[0], path) if path.exists() else ["This run has not been made."]
    body = "".join(line.replace("-", "\\-") + "\n" for line in lines)
    return f'.\\" claims: {run}\n.nf\n{body}.fi\n.\\" end\n'


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] not in ("--page", *STUDIES):
        sys.exit(f"usage: claims.py {'|'.join(STUDIES)} ESTIMATES.tsv, or claims.py --page MANUAL")
    if sys.argv[1] == "--page":
        block = re.compile(r'^\.\\" claims: (\S+)\n.*?^\.\\" end\n', re.MULTILINE | re.DOTALL)
        sys.stdout.write(block.sub(renew_block, Path(sys.argv[2]).read_text()))
    else:
        print("\n".join(report(sys.argv[1], Path(sys.argv[2]))))


if __name__ == "__main__":
    main()
