#!/usr/bin/env bats
load helpers

@test "the example has three latents, and a deterministic generator of the same entropy" {
    pfsa-gen --family nonsequential | pfsa-biseq >g
    [ "$(pfsa-export g | tail -n +2 | cut -f 2,3 | sort | xargs)" = "z0 F z1 A z1 S z2 B z2 S" ]
    pfsa-info g | pfsa-export >info.tsv
    [ "$(column deterministic <info.tsv)" = yes ]
    near "$(column entropy <info.tsv)" 1.8636799873410 1e-12
    pfsa-info g | pfsa-export --table parts >parts.tsv
    for step in a/z1=0.166666666667 a/z0=0.333333333333 a/z2=0.25 b/z0=0.25; do
        near "$(grep -F "arc:start:${step%=*}:" parts.tsv | cut -f 4)" "${step#*=}" 1e-12
    done
}

@test "strings are labelled from the right" {
    printf '%s\n' a 'a a a' b 'a a b' >strings.txt
    pfsa-import --from text --automaton "$DATA/nonsequential.att" strings.txt | pfsa-biseq |
        pfsa-export --to text >labelled.txt
    printf '%s\n' a/z0 'a/z1 a/z1 a/z0' b/z0 'a/z2 a/z2 b/z0' | diff - labelled.txt
}

@test "a corpus drawn at a level loses its event, and keeps its strings" {
    pfsa-gen --family nonsequential | binpush --event state:A | cdraw --strings 20 --exactly 9 >drawn
    pfsa-biseq drawn >labelled
    pfsa-export --table corpora labelled >corpora.tsv
    [ "$(column rule <corpora.tsv) $(column event <corpora.tsv)" = "labelled NA" ]
    pfsa-export --to text labelled | sed 's|/z[0-9]*||g' | diff - <(pfsa-export --to text drawn)
    [ "$(pfsa-export --to text labelled | grep -o a/z1 | wc -l)" = 9 ]
}

@test "an ambiguous automaton is refused with a string that has two paths" {
    printf '%s\n' 'S A a a 0.5' 'S B a a 0.5' 'A 1' 'B 1' | pfsa-import >two
    refuses 1 "the string 'a' has the paths 'S A' and 'S B'" pfsa-biseq two
}

@test "an automaton with 2^40 latents is skipped at the limit" {
    awk 'BEGIN { for (q = 0; q < 40; q++) print q, q + 1, "a a 0.5\n" q, q + 1, "b b 0.5"
                 print "40 41 a a 1\n41 41 a a 0.25\n41 41 b b 0.25\n41 0.5" }' | pfsa-import |
        pfsa-biseq 2>note >skipped
    grep -q 'more than 10000 latents; raise --max-latents' note
    "$PYTHON" -c 'import streams; assert "latents" in streams.trials("skipped")[0]["skipped"]'
}

@test "a string of probability 0 skips its trial" {
    printf '%s\n' a 'b a' >strings.txt
    pfsa-import --from text --automaton "$DATA/nonsequential.att" strings.txt | pfsa-biseq 2>note >out
    grep -q 'string 1 (from 0) has probability 0' note
}
