#!/usr/bin/env bats
# Every program against cut, damaged and absurd input, failing output and signals: see faults.py.
load helpers

fault() {
    "$PYTHON" "$BATS_TEST_DIRNAME/faults.py" "$1"
}

@test "input cut at any byte, plain or compressed, is never a success" { fault cut_input; }
@test "flipped bytes never crash, and never pass a checksum" { fault flipped_bytes; }
@test "a full disk is one line and status 1" { fault full_disk; }
@test "a closed pipe is quiet" { fault closed_pipe; }
@test "SIGINT and SIGTERM leave no temporary file" { fault signals; }
@test "-o may not name an input" { fault output_is_input; }
@test "wrong content is refused by the field's name" { fault wrong_content; }
@test "input past a limit is refused at once, in little memory" { fault limits; }

@test "a missing stage is named" {
    pfsa-gen --states 2 -o automaton.mp
    refuses 1 "no bins: run binpush first" cdraw --strings 5 --exactly 1 automaton.mp
    refuses 1 "no corpus: run cdraw first" lmtrain automaton.mp
    refuses 1 "run lmtrain first" kldecomp <(cdraw --strings 1 automaton.mp)
    refuses 1 "run kldecomp first" causal-agg automaton.mp
}
