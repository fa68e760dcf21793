#!/usr/bin/env bats
load helpers

# fact NAME: a column of the table `info`, for the stream on stdin.
fact() { pfsa-info | pfsa-export --table info | column "$1"; }

# count PART FILE: its mean_count.
count() { awk -F'\t' -v part="$1" '$3 == part { print $4 }' "$2"; }

@test "the example is unambiguous and not sequential, by a ratio of 3/2" {
    pfsa-gen --family nonsequential >example
    [ "$(fact deterministic <example) $(fact unambiguous <example)" = "no yes" ]
    [ "$(fact sequential <example)" = no ]
    near "$(fact ratio <example)" 1.5 1e-14
    [[ $(fact witness <example) == *"the loop 'a' weighs 1.5 times as much at 'B' as at 'A'" ]]
    near "$(fact mean_length <example)" 1.75 1e-14
    near "$(fact entropy <example)" "$(awk 'BEGIN { printf "%.15f", 0.75 * log(12) }')" 1e-13
}

@test "with equal loops it is sequential" {
    sed 's/0.33333333333333333$/0.5/; s/0.66666666666666667/0.5/; 2s/0.5$/0.33333333333333333/' \
        "$DATA/nonsequential.att" | pfsa-import >equal
    [ "$(fact deterministic <equal) $(fact sequential <equal) $(fact witness <equal)" = "no yes NA" ]
}

@test "an ambiguous automaton has a witness and no entropy" {
    printf '%s\n' 'S A a a 0.5' 'S B a a 0.5' 'A 1' 'B 1' | pfsa-import >two
    [ "$(fact unambiguous <two) $(fact sequential <two) $(fact entropy <two)" = "no unknown NA" ]
    [ "$(fact witness <two)" = "the string 'a' has the paths 'S A' and 'S B'" ]
}

@test "past --max-steps the verdicts are unknown, and the counts remain" {
    pfsa-gen --family nonsequential | pfsa-info --max-steps 1 2>note | pfsa-export >info.tsv
    grep -q 'raise --max-steps' note
    [ "$(column unambiguous <info.tsv) $(column sequential <info.tsv)" = "unknown unknown" ]
    near "$(column mean_length <info.tsv)" 1.75 1e-14
}

@test "parts have their closed forms, and each kind sums to the length" {
    pfsa-gen --family nonsequential | pfsa-info | pfsa-export --table parts >parts.tsv
    near "$(count state:A parts.tsv)" 0.25 1e-15
    near "$(count state:F parts.tsv)" 0 0
    near "$(count visit:F parts.tsv)" 1 1e-15
    near "$(count symbol:b parts.tsv)" 0.5 1e-15
    near "$(count arc:B:a:B parts.tsv)" 0.25 1e-15
    near "$(count stop:F parts.tsv)" 1 1e-15
    pfsa-gen | pfsa-info | pfsa-export --table parts >parts.tsv
    for by in state visit symbol arc; do
        near "$(awk -v by=$by '$2 == by { s += $4 } END { printf "%.12f", s - (by != "state") }' \
            parts.tsv)" "$(count total parts.tsv)" 1e-9
    done
}

@test "on thousands of states, each state's visits are what flows into it" {
    pfsa-gen --states 2500 --symbols 4 | pfsa-info | pfsa-export --table parts >parts.tsv
    awk -F'\t' '{ split($3, part, ":") }
        part[1] == "visit" { visits[part[2]] = $4 }
        part[1] == "arc" { flow[part[4]] += $4 }
        END { flow[0]++
              for (q in visits) { n++; if ((visits[q] - flow[q]) ^ 2 > 1e-26 * flow[q] ^ 2) exit 1 }
              exit n != 2500 }' parts.tsv
}

@test "a part's name is an event that binpush takes" {
    printf '%s\n' 'p:1 q+ * * 1' 'q+ 1' | pfsa-import >odd
    part=$(pfsa-info odd | pfsa-export --table parts --to csv | awk -F, '$2 == "arc" { print $3; exit }')
    [ "$part" = 'arc:p\:1:\*:q\+' ]
    binpush --event "$part" odd >bins
}

@test "missing and damaged fields are named" {
    echo 'a b' | pfsa-import --from text >corpus
    refuses 1 automaton pfsa-info corpus
    pfsa-gen --family nonsequential | pfsa-info | edit 't["info"]["visits"] = packed([1.0])' >short
    refuses 1 info.visits pfsa-export --table parts short
}
