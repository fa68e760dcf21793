"""Reads each trial's corpus and model: lmtrain ... | python3 read_stream.py"""

import sys

import msgpack
import numpy as np

for t in msgpack.Unpacker(sys.stdin.buffer, max_buffer_size=0):
    if t["type"] == "trial" and "skipped" not in t:
        corpus, model = t["corpus"], t["model"]
        fields = {"data": corpus["data"], "offsets": corpus["offsets"], **model["tensors"]}
        x = {k: np.frombuffer(v["data"], v["dtype"]).reshape(v["shape"]) for k, v in fields.items()}
        strings = np.split(np.array(corpus["alphabet"])[x.pop("data")], x.pop("offsets")[1:-1])
        print(len(strings), "strings; the first is:", *strings[0])
        print(model["learner"], {name: tensor.shape for name, tensor in x.items()})
