#!/usr/bin/env bats
load helpers

# Runs every filter but causal-agg in one pipeline, and leaves each one's peak in PROGRAM.N.
# With more workers, the peak would also hold what waits behind one that the system has paused.
peaks() {
    local n=$1
    peak() { /usr/bin/time -f %M -o "$1.$n" "$@" -j 1 -q; }
    peak pfsa-gen --family parity-free --weights "$n" --max-mean-length 4 | peak pfsa-info |
        peak pfsa-biseq | peak binpush --event any --order 1 | peak cdraw --strings 1 |
        peak lmtrain --arch counts --valid 1 | peak lmscore | peak kldecomp --by state --keep |
        peak lmsample --strings 1 | peak pfsa-select | peak pfsa-export | wc -l >"rows.$n"
    [ "$(cat "rows.$n")" = $((n + 1)) ]
}

# TRIALS=100000 makes this a minute's work, and ten times as sharp.
@test "no filter's memory grows with the number of trials" {
    [ -z "$SANITIZE" ] || skip "sanitizers hold freed memory back"
    local many=${TRIALS:-10000}
    peaks 1000
    peaks "$many"
    for file in *.1000; do
        echo "${file%.*}: $(cat "$file") kB, then $(cat "${file%.*}.$many") kB"
        [[ $file == rows.* ]] || [ "$(cat "${file%.*}.$many")" -lt $(($(cat "$file") + 1500)) ]
    done
}
