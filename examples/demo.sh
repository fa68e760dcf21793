#!/usr/bin/env bash
# The main job, twice: how well is the state `odd` learned when it occurs exactly 100, 300 or 1,000
# times in 500 strings, and how well when it merely happens to occur about that often?
set -euo pipefail

study() { # WEIGHTINGS OBSERVED LEARNER
    pfsa-gen --family parity-free --weights "$1" --max-mean-length 20 |
        binpush --event state:odd |
        cdraw --strings 500 --exactly 100,300,1000 --observe "$2" |
        lmtrain --arch "$3" |
        kldecomp |
        causal-agg |
        pfsa-export --to aligned
}

echo "An LSTM, on a few weightings of the automaton:"
study 4 3 lstm
echo
echo "A learner that only counts, on 200 weightings, which fills every observational bin:"
study 200 3 counts
