load helpers

# check: runs the Python on stdin, with tests/cli/figures.py and numpy at hand.
check() {
    { echo 'from figures import *; from math import *; import numpy as np' && cat; } | "$PYTHON" -
}

@test "points and bands lie where the axes' labels say, on linear and log axes" {
    check <<'PY'
levels, means = [10, 100, 300, 1000], np.array([0.9, 0.2, 0.03, 0.004])
rows = [estimate(n, m, se_int=m / 4, mu_obs=m / 2, se_obs=m / 10) for n, m in zip(levels, means)]
log_of = lambda digits, power: log10(digits) + power
for options, warp, same in [([], [log_of], np.log10),
                            (["--x-scale", "linear", "--y-scale", "linear"], [], np.array)]:
    (panel,) = find(draw(rows, *options), "panel")
    x, y = reader(panel, "x", *warp), reader(panel, "y", *warp)
    solid, dashed = find(panel, "stroke")
    assert solid.get("stroke-dasharray") is None and dashed.get("stroke-dasharray")
    assert np.allclose([x(p[0]) for p in vertices(solid)], same(levels), rtol=0.003, atol=0.5 * bool(options))
    assert np.allclose([y(p[1]) for p in vertices(solid)], same(means), atol=0.003)
    assert np.allclose([y(p[1]) for p in vertices(dashed)], same(means / 2), atol=0.003)
    band = [y(p[1]) for p in vertices(find(panel, "band")[0])]
    assert np.allclose(band, same([*means * 1.25, *means[::-1] * 0.75]), atol=0.003)

rows = [estimate(n, 1, delta=d, delta_lo=d - 1, delta_hi=d + 2, diff=-d, delta_rw=3 * d)
        for n, d in [(0, -2), (10, 1), (1000, 4)]]
(panel,) = find(draw(rows, "--y", "delta", "--reweighted"), "panel")
x, y = reader(panel, "x", lambda digits, _: log(1 + digits)), reader(panel, "y")
plain, reweighted = find(panel, "stroke")
assert np.allclose([x(p[0]) for p in vertices(plain)], np.log([1, 11, 1001]), atol=0.02)
assert np.allclose([y(p[1]) for p in vertices(reweighted)], [-6, 3, 12], atol=0.03)
assert np.allclose([y(p[1]) for p in vertices(find(panel, "band")[0])], [0, 3, 6, 3, 0, -3], atol=0.03)
assert abs(y(vertices(find(panel, "zero")[0])[0][1])) < 0.03
(panel,) = find(draw(rows, "--y", "diff"), "panel")
y = reader(panel, "y")
assert np.allclose([y(p[1]) for p in vertices(find(panel, "stroke")[0])], [2, -1, -4], atol=0.03)
PY
}

@test "a panel for each event, rule, size and tag, a colour for each learner, in any order" {
    check <<'PY'
rows = [estimate(level, level * size, event=event, rule=rule, strings=size, learner=learner, tags={"run": run_})
        for event in ["state:10", "state:2"] for rule in ["exactly", "in-strings"] for size in [2000, 500]
        for run_ in "ab" for learner in ["lstm", "transformer"] for level in [1, 2, 3]]
figure = draw(rows)
panels = find(figure, "panel")
assert len({panel.get("transform") for panel in panels}) == 16
assert texts(figure, "heading")[:2] == ["state:2", "state:10"]
assert texts(figure, "context")[0] == "exactly, 500 strings, run=a"
assert texts(figure, "legend") == ["lstm", "transformer", "interventional"]
colours = {tuple(line.get("stroke") for line in find(panel, "line") if len(line)) for panel in panels}
assert colours == {("#0072B2", "#D55E00")}
assert run(rows).stdout == run(rows[::-1] + rows[:5] + [{"type": "other"}]).stdout
assert len({str(ticks(panel, "y")) for panel in panels}) == 2
assert len({str(ticks(panel, "y")) for panel in find(draw(rows, "--same-y"), "panel")}) == 1
assert len({p.get("transform").split()[0] for p in find(draw(rows, "--columns", "3"), "panel")}) == 3

figure = draw(rows, "--x", "strings")
assert len(find(figure, "panel")) == 24 and texts(figure, "context")[0] == "exactly 1, run=a"
assert [tick[1] for tick in ticks(find(figure, "panel")[0], "x")] == [500, 2000]
PY
}

@test "NA is a gap, infinity is a mark at the top, and extreme values draw" {
    check <<'PY'
means = [1, 2, None, 3, 4, inf, 5, nan]
figure = draw([estimate(n, m, se_int=0.1) for n, m in enumerate(means)] + [estimate(None, None)])
assert [len(vertices(path)) for path in find(figure, "stroke")] == [2, 2]
assert [len(vertices(path)) for path in find(figure, "band")] == [4, 4, 2]
assert len(find(figure, "point")) == 5 + 1  # and the legend's
assert [vertices(mark)[0][1] for mark in find(figure, "beyond")] == [0]
figure = draw([estimate(1, -1), estimate(2, 1)], "--y-scale", "log")
assert [vertices(mark)[0][1] for mark in find(figure, "beyond")] == [HEIGHT]

for means in [[0], [0, 0], [inf], [1e-320, 2e-320], [-1.7e308, 1.7e308], [1e-300, 1e300], [1, 1 + 1e-15],
              [3.1, 3.2], [-5, -5], [2e-7, 9e-7]]:
    for scale in ["linear", "log"]:
        rows = [estimate(n * 2**62, m, se_int=abs(m) / 9) for n, m in enumerate(means)]
        (panel,) = find(draw(rows, "--y-scale", scale), "panel")
        assert len(ticks(panel, "y")) >= 2, (means, scale)
        assert len(find(panel, "point") + find(panel, "beyond")) == len(means)
        assert all(0 <= vertices(point)[0][1] <= HEIGHT for point in find(panel, "point"))
PY
}

@test "hostile names stay text" {
    check <<'PY'
names = {"<script>x</script>": None, "a&amp;b&": None, "\"'/><g a='": None, "=1,]]>\\": None, "%s%n é字": None,
         "a\tb\nc\r": "a\\tb\\nc\\r", "\x01\x7f\uffff": "\\x01\\x7f\\xef\\xbf\\xbf"}
for name, shown in names.items():
    shown = shown or name
    figure = draw([estimate(1, 1, event=name, learner=name, rule=name, tags={name: name})], "--title", name)
    assert texts(figure, "heading") == texts(figure, "title") == texts(figure, "legend")[:1] == [shown]
    assert "".join(texts(figure, "context")) == f"{shown}, 500 strings, {shown}={shown}"
    assert {each.tag[len(SVG):] for each in figure.iter()} <= {"svg", "defs", "clipPath", "rect", "g", "path", "text"}
lines = texts(draw([estimate(1, 1, event="é" * 10000)]), "heading")
assert len(lines) == 3 and lines[2].endswith("é\N{HORIZONTAL ELLIPSIS}")
PY
}

@test "wrong estimates are refused by name, and nothing is written" {
    check <<'PY'
good = estimate(1, 1)
for rows, options, words in [
    ([good, estimate(1, 2)], [], "two different values for 'lstm' at 1"),
    ([good, estimate(2, "x")], [], "mu_int"),
    ([good, estimate(2, 1, se_int=-1)], [], "se_int"),
    ([good, estimate(-2, 1)], [], "level"),
    ([good, estimate(2, 1, learner=3)], [], "learner"),
    ([good, estimate(2, 1, tags={"a": 1})], [], "tags"),
    ([good, {"type": "trial", "id": "t"}], [], "run causal-agg first"),
    ([{"type": "trial", "id": "t"}], [], "nothing to draw"),
    ([estimate(1, None)], [], "every mean is NA"),
    ([good], ["--y", "diff"], "--versus"),
    ([good], ["--table", "bins"], "no table 'bins'"),
]:
    done = run(rows, *options)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (1, b"", 1), done
    assert words in done.stderr.decode(), done.stderr
PY
    refuses 2 'are for estimates' causal-plot --table bins --x strings
    refuses 2 'no such line' causal-plot --y diff --reweighted
}

@test "bins are drawn far below the range of a double, with a hollow tail" {
    printf 'q q a 0.001\nq 0.999\n' | pfsa-import --from att --acceptor |
        binpush --event any --order 200 | causal-plot >bins.svg
    check <<'PY'
(panel,) = find(tree.parse("bins.svg").getroot(), "panel")
x, y = reader(panel, "x"), reader(panel, "y", lambda digits, power: log10(digits) + power)
(line,), (tail,) = find(panel, "stroke"), find(panel, "point")
assert len(vertices(line)) == 200 and tail.get("fill") == "#fff"
for across, down in vertices(line) + vertices(tail):
    assert abs(y(down) + 3 * x(across)) < 1
assert round(x(vertices(tail)[0][0])) == 200
PY
}

@test "learning curves and errors by length show their tables" {
    pfsa-gen --family nonsequential | cdraw --strings 20 |
        lmtrain -q --arch lstm --width 8 --max-epochs 4 --valid 5 -o model
    lmscore --by-length 1,5,20 model -o lengths
    for name in model lengths; do
        causal-plot --y-scale linear "$name" >"$name.svg"
        pfsa-export "$name" >"$name.tsv"
    done
    check <<'PY'
import csv
for name, columns in [("model", ["valid_loss", "train_loss"]),
                      ("lengths", ["mean_abs_log_ratio", "max_abs_log_ratio"])]:
    (panel,) = find(tree.parse(name + ".svg").getroot(), "panel")
    rows, y = list(csv.DictReader(open(name + ".tsv"), delimiter="\t")), reader(panel, "y")
    for column, line in zip(columns, find(panel, "stroke"), strict=True):
        want = [float(row[column]) for row in rows if row[column] != "NA"]
        assert np.allclose([y(p[1]) for p in vertices(line)], want, atol=0.002 * (y(0) - y(HEIGHT)))
PY
    kldecomp --prefixes 2 model -o measured
    refuses 1 'run causal-agg first' causal-plot measured
    causal-plot --table curve --y-scale linear measured | cmp - model.svg
    refuses 1 'binpush' causal-plot --table bins model
}

@test "a cut stream draws nothing, and leaves an old figure as it was" {
    pfsa-gen --family parity-free --weights 3 | binpush --event any | head -c -3 >short
    refuses 1 short causal-plot short
    [ ! -s refused.out ]
    echo old >old.svg
    refuses 1 short causal-plot -o old.svg short
    [ "$(cat old.svg)" = old ]
}
