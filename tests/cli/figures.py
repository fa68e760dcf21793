"""Makes estimates for causal-plot, and reads its figures back, with none of the project's code."""

import re
import subprocess
import xml.etree.ElementTree as tree

import msgpack

SVG = "{http://www.w3.org/2000/svg}"
HEIGHT = 160  # of a panel's frame


def estimate(level, mu_int, **more):
    usual = {"type": "estimate", "learner": "lstm", "event": "state:odd", "rule": "exactly"}
    return {**usual, "strings": 500, "level": level, "mu_int": mu_int, **more}


def run(records, *options):
    stream = b"".join(msgpack.packb(record) for record in records)
    return subprocess.run(["causal-plot", *options], input=stream, capture_output=True)


def draw(records, *options):
    done = run(records, *options)
    assert done.returncode == 0 and not done.stderr, done.stderr
    assert not re.search(rb'="[^"]*\b(nan|inf)\b', done.stdout)
    return tree.fromstring(done.stdout)


def find(element, kind):
    return [each for each in element.iter() if each.get("class") == kind]


def texts(element, kind):
    return [each.text for each in find(element, kind)]


def vertices(path):
    return [
        (float(x), float(y)) for x, y in re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", path.get("d"))
    ]


def ticks(panel, axis):
    """Each tick's place, and the number that its label shows: a mantissa and a power of ten."""
    (group,) = find(panel, axis + "-axis")
    found = []
    for rule, label in zip(group.iter(SVG + "path"), group.iter(SVG + "text"), strict=True):
        text = label.text.replace("\N{MINUS SIGN}", "-")
        if len(label):
            power = float(label[0].text.replace("\N{MINUS SIGN}", "-"))
            value = (float(text[:-3] or 1), power)
        else:
            value = (float(text), 0)
        found.append((vertices(rule)[0][axis == "y"], *value))
    return found


def reader(panel, axis, warp=lambda digits, power: digits * 10**power):
    """From places to warped values, as a person would read them off the ticks."""
    marks = [(place, warp(digits, power)) for place, digits, power in ticks(panel, axis)]
    (a, at_a), (b, at_b) = marks[0], marks[-1]

    def read(place):
        return at_a + (place - a) * (at_b - at_a) / (b - a)

    for place, value in marks:
        assert abs(read(place) - value) <= 0.003 * abs(at_b - at_a), ("uneven ticks", marks)
    return read
