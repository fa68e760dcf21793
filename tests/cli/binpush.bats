#!/usr/bin/env bats
load helpers

parity() { pfsa-import "$DATA/parity-free.att"; }
events() { pfsa-export | column event | uniq | paste -sd' '; }

@test "every known answer for one string" {
    local rows=0 file event quantity want n
    while IFS=$'\t' read -r file event quantity want; do
        [[ $quantity == "one string, count "* ]] || continue
        n=${quantity##* }
        pfsa-import "$DATA/$file" |
            binpush --event "$event" --order "$([[ $quantity == *'>='* ]] && echo "$n" || echo $((n + 1)))" |
            pfsa-export --table bins >bins.tsv
        got=$(column log_prob <bins.tsv | sed -n "$((n + 1))p")
        if [ "$want" = -inf ]; then [ "$got" = -inf ]; else near "$got" "$want" 1e-9; fi
        [ "$(column tail <bins.tsv | sed -n "$((n + 1))p")" = "$(grep -c '>=' <<<"$quantity")" ]
        rows=$((rows + 1))
    done <"$DATA/known-answers.tsv"
    [ "$rows" = 35 ]
}

@test "numpy finds the same bins for every state, with counts from a file" {
    printf '# counts\narc even b 2\narc odd a odd 1\nstop free 3\nstart start 1\n' >counts.txt
    parity | binpush --event-file counts.txt --order 6 | edit '
a, c, b = t["automaton"], t["event"]["counts"], t["bins"]
source, target, weight = (array(a["arcs"][k]) for k in ("source", "target", "weight"))
want = np.zeros((200, 4))
for _ in range(400):
    new = np.zeros((200, 4))
    new[array(c["stop"]), np.arange(4)] = array(a["stop"])
    for q, r, w, n in zip(source, target, weight, array(c["arc"])):
        new[n:, q] += w * want[:200 - n, r]
    want = new
assert sorted(array(c["arc"])) == [0, 0, 0, 0, 0, 1, 2]
exact, tail = (np.ldexp(array(b[k]["mantissa"]), array(b[k]["exponent"])) for k in ("exact", "tail"))
assert np.allclose(exact, want[:6], rtol=1e-12, atol=0)
assert np.allclose(tail[6], want[6:].sum(0), rtol=1e-9, atol=0)
assert np.allclose(np.exp(array(b["log_prob"])[1:6]), exact[:5] @ array(a["start"]))' >/dev/null
}

@test "an event from a file is named by its counts, not by its path or layout" {
    printf 'arc even b 2\n' >one.txt
    printf '# the same\r\n\r\narc  even\tb 2' >same.txt
    printf 'arc even b 3\n' >other.txt
    parity | binpush --event-file one.txt -o one.mp
    parity | binpush --event-file same.txt | cmp - one.mp
    [ "$(parity | binpush --event-file one.txt --event-file same.txt --event-file other.txt |
        events | wc -w)" = 2 ]
}

@test "a union counts a step once" {
    parity | binpush --event any | pfsa-export | column log_prob >want
    parity | binpush --event symbol:a+state:odd+symbol:b | pfsa-export | column log_prob | cmp - want
}

@test "patterns give one trial for each part, without repeats" {
    [ "$(parity | binpush --event 'symbol:*' --event symbol:a | events)" = "symbol:a symbol:b" ]
    [ "$(parity | binpush --event 'state:*' | events | wc -w)" = 4 ]
    [[ $(parity | binpush --event 'arc:*' | events) == *" arc:even:b:odd "* ]]
}

@test "picks are of reachable states, and depend on the topology and the seed alone" {
    pfsa-gen --weights 2 -o two.mp
    read -ra picks < <(binpush --event 'state:?3' two.mp | events)
    [ "${#picks[@]}" = 6 ]
    [ "${picks[*]:0:3}" = "${picks[*]:3}" ]
    [[ $(binpush --event 'state:?5' two.mp | events) == "${picks[*]:0:3} "* ]]
    [ "$(binpush --event 'state:?3' --seed 1 two.mp | events)" != "${picks[*]}" ]
    printf '0 0 a a 0.5\n0 0.5\nlost 0 a a 1\n' | pfsa-import -o lost.mp
    [ "$(binpush --event 'state:?2' lost.mp | events)" = state:0 ]
}

@test "names with special characters are escaped, and parse back" {
    printf 'a:b c+d * * 0.5\na:b 0.5\nc+d 1\n' | pfsa-import -o odd.mp
    binpush --event 'arc:*' odd.mp | pfsa-export >all.tsv
    binpush --event 'arc:a\:b:\*:c\+d' odd.mp | pfsa-export | cmp - all.tsv
}

@test "bad events and orders are refused" {
    parity >p.mp
    refuses 2 "no event" binpush p.mp
    refuses 2 "not an event" binpush --event odd p.mp
    refuses 2 "a name is missing" binpush --event arc:odd p.mp
    refuses 2 "--order" binpush --event any --order 0 p.mp
    refuses 2 "--order" binpush --event any --order 1000000000000 p.mp
    refuses 1 "no state 'od'; the nearest are 'odd'" binpush --event state:od p.mp
    refuses 1 "no symbol 'c'" binpush --event symbol:c p.mp
    refuses 1 "no arc from 'free' on 'b'" binpush --event arc:free:b p.mp
    echo 'a b' | pfsa-import --from text -o strings.mp
    refuses 1 "automaton" binpush --event any strings.mp
}

@test "a bad file of counts is refused by its line" {
    parity >p.mp
    local line words
    while IFS='|' read -r line words; do
        printf 'stop even 1\n%s\n' "$line" >bad.txt
        refuses 1 "bad.txt:2: $words" binpush --event-file bad.txt p.mp
    done <<'EOF'
even b 1|not a count
arc even b -1|
arc even b 1.5|
stop evn 1|no state 'evn'
arc odd a even 1|no arc
stop even 1000000|the count of one step
EOF
    : >empty.txt
    refuses 1 "no counts" binpush --event-file empty.txt p.mp
    refuses 1 "missing.txt" binpush --event-file missing.txt p.mp
}

@test "bins past a limit are a skip that names it" {
    pfsa-gen -o big.mp
    refuses 0 "for a record" binpush --event any --order 50000000 big.mp
    refuses 0 "--max-memory" binpush --event any --order 10000 --max-memory 1 big.mp
}
