"""Checks of the field `kl` against closed forms, and an outside learner that knows the answer.

usage: parts.py sums FILE | closed FILE counts|uniform|oracle | answer uniform|oracle
"""

import sys

import msgpack
import numpy as np
from streams import array, packed, records, trials


class Automaton:
    def __init__(self, trial):
        field = trial["automaton"]
        self.states, self.symbols = field["states"], field["symbols"]
        self.start, self.stop = array(field["start"]), array(field["stop"])
        columns = (array(field["arcs"][name]) for name in ("source", "symbol", "target", "weight"))
        self.arcs = list(zip(*columns, strict=True))
        self.step = np.zeros((len(self.symbols), len(self.states), len(self.states)))
        for source, symbol, target, weight in self.arcs:
            self.step[symbol, source, target] = weight
        self.laws = np.vstack([self.step.sum(axis=2), self.stop]).T

    def law(self, prefix):
        forward = self.start
        for symbol in prefix:
            forward = forward @ self.step[symbol]
            forward /= forward.sum()
        return forward @ self.laws


def strings(field):
    return np.split(array(field["data"]), array(field["offsets"])[1:-1])


def rows(trial):
    kl = trial["kl"]
    by = [name for name, size in kl["by"].items() for _ in range(size)]
    columns = (array(kl[name]) for name in ("count", "in_strings", "weight", "kl", "se"))
    return list(zip(by, kl["part"], *columns, strict=True))


def sums(trial):
    totals = dict.fromkeys(("total", "state", "symbol", "arc", "event"), 0)
    for by, _, _, _, weight, kl, _ in rows(trial):
        assert np.isnan(kl) == (weight == 0)
        totals[by] += weight * kl if weight else 0
    assert totals["total"] > 0
    assert all(abs(totals[by] - totals["total"]) < 1e-9 for by in ("state", "symbol", "arc"))


def steps_of(name, fsa):
    """Which (state, choice) pairs a part of a deterministic automaton has."""
    steps = np.zeros(fsa.laws.shape, bool)
    for term in name.split("+"):
        kind, *names = term.split(":")
        state = fsa.states.index(names[0]) if names and kind != "symbol" else slice(None)
        if kind in ("symbol", "arc"):
            steps[state, fsa.symbols.index(names[kind == "arc"])] = True
        else:
            steps[state, {"stop": -1, "visit": slice(None)}.get(kind, slice(-1))] = True
    return steps & (fsa.laws > 0)


def closed(trial, learner):
    """For a deterministic automaton, and a model whose law depends on the state alone."""
    fsa = Automaton(trial)
    visits = np.linalg.solve(np.eye(len(fsa.states)) - fsa.step.sum(axis=0).T, fsa.start)
    visits[abs(visits) < 1e-14] = 0
    corpus = strings(trial["corpus"])
    used = np.zeros((len(corpus), *fsa.laws.shape))
    for counts, string in zip(used, corpus, strict=True):
        state = fsa.start.argmax()
        for symbol in string:
            counts[state, symbol] += 1
            state = fsa.step[symbol, state].argmax()
        counts[state, -1] += 1
    model = {
        "counts": (used.sum(axis=0) + 0.5) * (fsa.laws > 0),
        "uniform": np.ones(fsa.laws.shape),
        "oracle": fsa.laws,
    }[learner]
    with np.errstate(invalid="ignore"):
        ratio = np.nan_to_num(
            np.log(
                fsa.laws / model * model.sum(axis=1)[:, None],
                where=fsa.laws > 0,
                out=np.zeros(model.shape),
            )
        )
    mass = visits[:, None] * fsa.laws
    for by, name, count, in_strings, weight, kl, se in rows(trial):
        if by == "total":
            assert abs(kl - (mass * ratio).sum()) < 1e-9 and (weight, count) == (1, len(corpus))
            continue
        counted = used[:, steps_of(name, fsa)].sum(axis=1)
        assert (count, in_strings) == (counted.sum(), (counted > 0).sum()), name
        steps = steps_of(name if "+" in name else name.replace("state:", "visit:"), fsa)
        assert np.isclose(weight, mass[steps].sum(), rtol=1e-9, atol=0), name
        if weight > 0:
            assert abs(kl - (mass * ratio)[steps].sum() / weight) < 1e-9 and se < 1e-12, name


def answer(trial, learner):
    fsa = Automaton(trial)
    for lesson in (trial["ask"]["train"], trial["ask"]["valid"]):
        laws = [fsa.law(s[:end]) for s in strings(lesson) for end in range(len(s) + 1)]
        assert np.allclose(array(lesson["laws"]), laws, rtol=1e-12, atol=0)
    laws = np.array([fsa.law(prefix) for prefix in strings(trial["ask"]["prefixes"])])
    if learner == "uniform":
        laws[:] = 1 / laws.shape[1]
    with np.errstate(divide="ignore"):
        trial["answer"] = {"learner": learner, "replicate": 0, "log_probs": packed(np.log(laws))}


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    if job == "answer":
        for record in records("/dev/stdin"):
            if record["type"] == "trial":
                answer(record, *arguments)
            sys.stdout.buffer.write(msgpack.packb(record))
    else:
        found = trials(arguments[0])
        assert found
        for record in found:
            {"sums": sums, "closed": closed}[job](record, *arguments[1:])
