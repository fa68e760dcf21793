"""Compares lmtrain with PyTorch: check.py [agree] [seeds] [speed]

Each line is a figure beside its target. The exit status is 1 if results disagree; a missed speed
target is marked, but depends on the machine and does not change it.
"""

import math
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
import peer
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file

Trial = dict[str, Any]

SCRIPT = Path(__file__).resolve()
PARITY_FREE = shlex.quote(str(SCRIPT.parents[2] / "data" / "parity-free.att"))
ARCHS = ["lstm", "transformer"]
WORKLOADS = {
    "50-states": "pfsa-gen | cdraw --strings 2000",
    "parity-free": f"pfsa-import {PARITY_FREE} | cdraw --strings 500",
    "length-200": "pfsa-gen | binpush --event any | cdraw --strings 100 --each-exactly 200",
}
# Small enough for ten runs of PyTorch, to the end of the schedule, to take minutes.
SEEDS_AUTOMATON = "pfsa-gen --states 10 --symbols 5 --max-mean-length 20"
SEEDS_STRINGS = 400
# At the default rate the Transformer stalls in some seeds, on both sides, and the spread is then
# too wide to show much. The third case is the sharp one.
SEEDS_LEARNERS = ["lstm", "transformer", "transformer --lr 0.001 --max-epochs 20"]
SPEED_TARGETS = {"avx512": {"lstm": 4, "transformer": 7}, "avx2": {"lstm": 3, "transformer": 5}}
FORCE_AVX2 = {
    "PFSA_BACKEND": "avx2",
    "OPENBLAS_CORETYPE": "Haswell",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


def shell(command: str) -> None:
    subprocess.run(["bash", "-eo", "pipefail", "-c", command], check=True)


def measure(command: str) -> tuple[float, float]:
    """The CPU time and the elapsed time of one program, in seconds."""
    start = time.perf_counter()
    with subprocess.Popen(shlex.split(command), stderr=subprocess.PIPE, text=True) as process:
        said = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command}: {said}")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start


def report(what: str, figure: str, target: str, met: bool) -> bool:
    print(f"{what:<50} {figure:<52} {target:<12} {'ok' if met else 'MISSED'}", flush=True)
    return met


def trials(path: str) -> list[Trial]:
    with open(path, "rb") as file:
        return [r for r in msgpack.Unpacker(file, max_buffer_size=0) if r["type"] == "trial"]


def array(field: dict[str, Any]) -> NDArray[Any]:
    return np.frombuffer(field["data"], field["dtype"]).reshape(field["shape"])


def examples(trial: Trial, loss: str) -> list[peer.Example]:
    """A corpus with its targets, which for the kl loss come from the forward algorithm."""
    automaton, corpus = trial["automaton"], trial["corpus"]
    arcs = {name: array(field) for name, field in automaton["arcs"].items()}
    n_states, stop = len(automaton["states"]), len(automaton["symbols"])
    steps = np.zeros((stop, n_states, n_states))
    steps[arcs["symbol"], arcs["source"], arcs["target"]] = arcs["weight"]
    laws = np.column_stack([steps.sum(2).T, array(automaton["stop"])])
    made = []
    for symbols in np.split(array(corpus["data"]), array(corpus["offsets"])[1:-1]):
        forward = [array(automaton["start"])]
        for symbol in symbols:
            moved = forward[-1] @ steps[symbol]
            forward.append(moved / moved.sum())
        targets = np.array(forward) @ laws if loss == "kl" else np.eye(stop + 1)[[*symbols, stop]]
        made.append(peer.Example(symbols.tolist(), torch.tensor(targets, dtype=torch.float32)))
    return made


def compare_model(arch: str, options: str, corpus: str) -> bool:
    shell(f"""
        {corpus} | lmtrain --arch {arch} {options} --max-epochs 2 -o model 2>/dev/null
        pfsa-export --to safetensors model -o weights
        lmscore model -o scored
        gradients --strings 8 model -o batch
        pfsa-export --to safetensors batch -o gradients""")
    model, (trial,) = peer.load("weights"), trials("scored")
    name = f"{arch} {options}"
    with torch.no_grad():
        theirs = [
            -float(peer.cross_entropy(model, peer.make_batch([example])))
            for example in examples(trial, "nll")
        ]
    gap = np.abs(array(trial["scores"]["log_prob"]) - theirs).max()
    met = report(name, f"{len(theirs)} log-probabilities differ by {gap:.1e}", "< 1e-4", gap < 1e-4)

    batch = peer.make_batch(examples(trial, trial["model"]["settings"]["loss"])[:8])
    torch.autograd.backward(peer.cross_entropy(model, batch) / batch.tokens)
    ours = load_file("gradients")
    gap = max(
        float((ours[key] - parameter.grad).abs().max() / parameter.grad.abs().max())
        for key, parameter in model.named_parameters()
        if parameter.grad is not None
    )
    gap = max(gap, abs(peer.mean_loss(model, [batch]) - trials("batch")[0]["model"]["valid_loss"]))
    figure = f"gradients differ by {gap:.1e} of a tensor's largest"
    return report(name, figure, "< 1e-4", gap < 1e-4) and met


def agree() -> bool:
    """Exported models give PyTorch the same log-probabilities, and gradients on one batch."""
    random, branching = "pfsa-gen", "pfsa-gen --family nonsequential"
    cases = [("", random), ("--loss nll", random), ("--width 20 --layers 3", branching)]
    return all([
        compare_model(arch, options, f"{automaton} | cdraw --strings 200")
        for arch in ARCHS
        for options, automaton in cases
    ])  # fmt: skip


def compare_seeds(learner: str) -> bool:
    shell(f"lmtrain --arch {learner} --repeat 5 --valid-file valid.txt -j 1 train -o models")
    models = [trial["model"] for trial in trials("models")]
    arch, settings, n_symbols = models[0]["arch"], models[0]["settings"], len(models[0]["alphabet"])
    train, valid = (
        peer.make_batches(examples(trials(path)[0], "kl"), settings["batch-tokens"])
        for path in ("train", "valid")
    )
    ours = [(model["valid_loss"], len(model["curve"]["epoch"])) for model in models]
    theirs = [peer.Trainer(arch, n_symbols, settings, seed).fit(train, valid) for seed in range(5)]
    means, variances = [], []
    for side, runs in (("lmtrain", ours), ("PyTorch", theirs)):
        print(f"  {side}:", ", ".join(f"{loss:.3g} ({epochs} epochs)" for loss, epochs in runs))
        means.append(statistics.mean(loss for loss, _ in runs))
        variances.append(statistics.variance(loss for loss, _ in runs))
    bound = means[1] + 2 * math.sqrt(sum(variances) / 5)
    figure = f"mean {means[0]:.3g}, against PyTorch's {means[1]:.3g}"
    return report(learner, figure, f"< {bound:.3g}", means[0] < bound)


def seeds() -> bool:
    """Over five seeds, our mean loss is at most two standard errors above PyTorch's."""
    shell(f"""
        {SEEDS_AUTOMATON} -o automaton
        cdraw --strings {SEEDS_STRINGS} automaton -o train
        cdraw --strings 200 --seed 1 automaton -o valid
        pfsa-export --to text valid -o valid.txt""")
    print(f"Validation losses on {SEEDS_AUTOMATON} | cdraw --strings {SEEDS_STRINGS}")
    return all([compare_seeds(learner) for learner in SEEDS_LEARNERS])


def fixed_run(arch: str, corpus: str, epochs: int) -> str:
    return f"lmtrain --arch {arch} --valid 0 --max-epochs {epochs} --patience {epochs} {corpus}"


def compare_rate(arch: str, workload: str, strings: list[peer.Example]) -> None:
    """The best of six turns each, by CPU time. Ours is a whole process, from start to exit; theirs
    is the training loop alone, over an even sample of the batches that it has run once already."""
    tokens = sum(len(example.targets) for example in strings)
    epochs = math.ceil(90_000 / tokens)
    command = f"{fixed_run(arch, workload, epochs)} -o model"
    seconds = [measure(command)[0]]
    model = trials("model")[0]["model"]
    trainer = peer.Trainer(arch, len(model["alphabet"]), model["settings"], 0)
    batches = peer.make_batches(strings, model["settings"]["batch-tokens"])
    batches = batches[:: math.ceil(tokens / 10_000)]
    trainer.epoch(batches)

    def time_epoch() -> float:
        start = time.process_time()
        trainer.epoch(batches)
        return time.process_time() - start

    their_seconds = [time_epoch()]
    for _ in range(5):
        seconds.append(measure(command)[0])
        their_seconds.append(time_epoch())
    theirs = sum(batch.tokens for batch in batches) / min(their_seconds)
    ours = epochs * tokens / min(seconds)
    target = SPEED_TARGETS.get(model["backend"], SPEED_TARGETS["avx2"])[arch]
    report(
        f"{arch}, {workload}, {model['backend']} (PyTorch: "
        f"{torch.backends.cpu.get_cpu_capability()})",
        f"{ours:,.0f} tokens/s, against {theirs:,.0f}: {ours / theirs:.1f}x",
        f">= {target}x",
        ours >= target * theirs,
    )


def rates() -> bool:
    for workload, command in WORKLOADS.items():
        shell(f"{command} -o {workload}")
        strings = examples(trials(workload)[0], "kl")
        for arch in ARCHS:
            compare_rate(arch, workload, strings)
    return True


def peak_megabytes(command: str) -> float:
    """Through GNU time, as a child of this process would begin with PyTorch's peak as its own."""
    measure(f"time -f %M -o peak {command}")
    return int(Path("peak").read_text()) * 1024 / 1e6


def costs(arch: str) -> None:
    command = f"{fixed_run(arch, '50-states', 3)} -o model"
    turns = [
        (measure(f"{command} -j 1")[1], measure(f"{command} -j 2 --repeat 2")[1]) for _ in range(6)
    ]
    gain = 2 * min(one for one, _ in turns) / min(two for _, two in turns)
    report(f"{arch}, two models with -j 2", f"{gain:.2f}x one", ">= 1.9x", gain >= 1.9)

    peak = peak_megabytes(f"lmtrain --arch {arch} --max-epochs 1 50-states -o model")
    report(f"{arch}, memory", f"{peak:.1f} MB, the whole process", "< 30 MB", peak < 30)

    training = measure(f"lmtrain --arch {arch} 50-states -o model")[0]
    scoring = measure("kldecomp model -o kl")[0]
    epochs = len(trials("model")[0]["model"]["curve"]["epoch"])
    figure = f"{scoring:.2f} s, against {training:.1f} s for {epochs} epochs: "
    share = scoring / training
    report(f"{arch}, kldecomp's share", f"{figure}{share:.1%}", "< 10%", share < 0.1)


def speed() -> bool:
    """Tokens a second on one core, then with AVX2 forced on both sides, then the other costs."""
    rates()
    if trials("model")[0]["model"]["backend"] == "avx512":
        subprocess.run([sys.executable, SCRIPT, "rates"], env=os.environ | FORCE_AVX2, check=True)
    for arch in ARCHS:
        costs(arch)
    return True


def main() -> None:
    parts = {part.__name__: part for part in (agree, seeds, speed, rates)}
    if len(sys.argv) < 2 or not parts.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    print(f"PyTorch {torch.__version__}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        met = [parts[name]() for name in sys.argv[1:]]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
