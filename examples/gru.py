#!/usr/bin/env python3
"""A PyTorch GRU as the learner:  cdraw ... | kldecomp --ask | python gru.py | kldecomp

It is trained much as lmtrain's networks are. Change Model to study another architecture.
"""

import copy
import math
import sys
from typing import Any

import msgpack  # type: ignore[import-untyped, unused-ignore]
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

WIDTH, BATCH, MAX_EPOCHS, PATIENCE = 64, 32, 100, 10


class Model(nn.Module):
    def __init__(self, symbols: int) -> None:
        super().__init__()
        self.start = symbols  # as an output, this index is the stop
        self.embed = nn.Embedding(symbols + 1, WIDTH)
        self.gru = nn.GRU(WIDTH, WIDTH, batch_first=True)
        self.output = nn.Linear(WIDTH, symbols + 1)

    def forward(self, batch: list[Tensor]) -> Tensor:
        """Log laws [string, position, symbol], after 0, 1, 2... symbols of each string."""
        inputs = [nn.functional.pad(string, (1, 0), value=self.start) for string in batch]
        hidden, _ = self.gru(self.embed(pad_sequence(inputs, batch_first=True)))
        return torch.log_softmax(self.output(hidden), dim=-1)


def tensor(array: dict[str, Any]) -> Tensor:
    return torch.tensor(np.frombuffer(array["data"], array["dtype"]).reshape(array["shape"]))


def strings(field: dict[str, Any]) -> list[Tensor]:
    return list(torch.split(tensor(field["data"]).long(), tensor(field["offsets"]).diff().tolist()))


def batches(field: dict[str, Any]) -> list[tuple[list[Tensor], Tensor]]:
    """Strings of similar length, with the automaton's laws, which are zeros past a string's end."""
    texts = strings(field)
    laws = torch.split(tensor(field["laws"]).float(), [len(text) + 1 for text in texts])
    order = sorted(range(len(texts)), key=lambda i: len(texts[i]))
    groups = [order[at : at + BATCH] for at in range(0, len(order), BATCH)]
    return [([texts[i] for i in g], pad_sequence([laws[i] for i in g], True)) for g in groups]


def divergence(model: Model, batch: list[Tensor], laws: Tensor) -> Tensor:
    return (torch.xlogy(laws, laws) - laws * model.forward(batch)).sum()


def answer(ask: dict[str, Any]) -> dict[str, Any]:
    torch.manual_seed(ask["seed"])
    model, train = Model(len(ask["alphabet"])), batches(ask["train"])
    valid = batches(ask["valid"]) or train
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=4)
    best, best_loss, stale = model, math.inf, 0
    for _ in range(MAX_EPOCHS):
        for batch, laws in (train[i] for i in torch.randperm(len(train))):
            optimizer.zero_grad()
            torch.autograd.backward(divergence(model, batch, laws) / laws.sum())
            nn.utils.clip_grad_norm_(model.parameters(), 5)
            optimizer.step()
        with torch.no_grad():
            loss = sum(float(divergence(model, *pair)) for pair in valid)
        loss /= sum(float(laws.sum()) for _, laws in valid)
        schedule.step(loss)
        if loss < best_loss:
            best, best_loss, stale = copy.deepcopy(model), loss, 0
        elif (stale := stale + 1) == PATIENCE:
            break
    prefixes, rows = strings(ask["prefixes"]), []
    with torch.no_grad():
        for batch in (prefixes[at : at + BATCH] for at in range(0, len(prefixes), BATCH)):
            rows += best(batch)[range(len(batch)), [len(prefix) for prefix in batch]].tolist()
    return {"log_probs": rows, "valid_loss": best_loss, "capped": stale < PATIENCE}


if __name__ == "__main__":
    torch.set_num_threads(1)
    for record in msgpack.Unpacker(open(0, "rb", buffering=0), max_buffer_size=0):
        if record["type"] == "trial":  # all else passes through
            scores = {} if record.get("skipped") else answer(record["ask"])
            record["answer"] = {"learner": "gru", "replicate": 0, **scores}
        sys.stdout.buffer.write(msgpack.packb(record))
        sys.stdout.buffer.flush()
