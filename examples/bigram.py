#!/usr/bin/env python3
"""The smallest learner in the pipe:  cdraw ... | kldecomp --ask | python3 bigram.py | kldecomp

It predicts each symbol from the one before it, with half a count added to every pair.
"""

import sys
from typing import Any

import msgpack  # type: ignore[import-untyped, unused-ignore]
import numpy as np
from numpy.typing import NDArray


def array(field: dict[str, Any]) -> NDArray[Any]:
    return np.frombuffer(field["data"], field["dtype"]).reshape(field["shape"])


def log_probs(ask: dict[str, Any]) -> dict[str, Any]:
    edge = len(ask["alphabet"])  # the start as a context, and the stop as a prediction
    offsets, data = array(ask["train"]["offsets"]), array(ask["train"]["data"])
    before, after = np.insert(data, offsets[:-1], edge), np.insert(data, offsets[1:], edge)
    counts = np.full((edge + 1, edge + 1), 0.5)
    np.add.at(counts, (before, after), 1)
    laws = np.log(counts / counts.sum(axis=1, keepdims=True))

    offsets, data = array(ask["prefixes"]["offsets"]), array(ask["prefixes"]["data"])
    rows = laws[np.where(np.diff(offsets) > 0, np.append(edge, data)[offsets[1:]], edge)]
    return {"dtype": rows.dtype.str, "shape": rows.shape, "data": rows.tobytes()}


if __name__ == "__main__":
    for record in msgpack.Unpacker(open(0, "rb", buffering=0), max_buffer_size=0):
        if record["type"] == "trial":  # all else passes through
            record["answer"] = {"learner": "bigram", "replicate": 0}
            if not record.get("skipped"):
                record["answer"]["log_probs"] = log_probs(record["ask"])
        sys.stdout.buffer.write(msgpack.packb(record))
        sys.stdout.buffer.flush()
