#!/usr/bin/env bats
# The fuzz targets, on our own small cases, whole and cut. A target aborts on what it finds.
load helpers

@test "each text parser survives its cases" {
    for cases in "$ROOT"/tests/fuzz/cases/*; do
        runs=$("$BUILD/tests/replay_${cases##*/}" "$cases"/*)
        [ "$runs" -gt 100 ]
    done
}

@test "the stream reader and every decoder survive streams of every stage" {
    "$ROOT/tests/fuzz/streams" seeds
    runs=$("$BUILD/tests/replay_stream" seeds/*)
    [ "$runs" -gt 1000 ]
}
