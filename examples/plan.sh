#!/usr/bin/env bash
# `make plan`: counts a study's models with a dry run, and prices them by timing two epochs on a
# few of its corpora, on this machine's CPU. It keeps nothing.
# usage: plan.sh CORPORA ARCH EPOCHS TRAIN MEASURE CACHE, the variables of study.mk
set -e -o pipefail
export LC_NUMERIC=C
corpora=$1 archs=$2 epochs=$3 cache=$6 train=() measure=()
eval "train=($4) measure=($5)"
pilot_corpora=6 pilot_epochs=2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The CPU seconds that a command takes. Its messages are shown only if it fails: a pilot's models are
# half trained, and the warnings about them say nothing of the study's.
seconds() {
    local TIMEFORMAT='%U %S'
    { time "$@" 2>"$scratch/messages"; } 2>&1 | awk '{ print $1 + $2 }' ||
        { cat "$scratch/messages" >&2 && return 1; }
}

# total FILE COLUMN [ARCH]: the sum of a column of a dry run, or of one architecture's rows in it.
total() {
    awk -F'\t' -v name="$2" -v arch="${3:-}" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
        arch == "" || index($1 ",", arch ",") == 1 { sum += $at }
        END { printf "%.0f\n", sum }' "$scratch/$1"
}

dry_run() {
    lmtrain -q --dry-run --arch "$archs" "${train[@]}" "$@"
}

# Prints an architecture, its models and tokens to train, and its cost in hours and bytes.
price() {
    local arch=$1 passes=$pilot_epochs planned=$epochs training measuring
    [[ $arch != counts && $arch != ngram ]] || passes=1 planned=1
    training=$(seconds lmtrain -q -j 1 --arch "$arch" "${train[@]}" --repeat 1 \
        --max-epochs "$passes" -o "$scratch/models" "$scratch/pilot")
    measuring=$(seconds kldecomp -q -j 1 "${measure[@]}" -o /dev/null "$scratch/models")
    awk -v arch="$arch" -v training="$training" -v measuring="$measuring" \
        -v scale="$planned" -v passes="$passes" -v bytes="$(wc -c <"$scratch/models")" \
        -v corpus_bytes="$(wc -c <"$scratch/pilot")" \
        -v models="$(total all to_train "$arch")" -v tokens="$(total all tokens_to_train "$arch")" \
        -v pilot_models="$(total few to_train "$arch")" -v pilot_tokens="$(total few tokens "$arch")" \
        'BEGIN { share = models / pilot_models
                 cost = training * scale / passes * tokens / pilot_tokens + measuring * share
                 print arch, models, tokens, cost / 3600, (bytes - corpus_bytes) * share }'
}

# One pass counts all the models, and those of a single corpus.
mkfifo "$scratch/copy"
pfsa-select -q --head 1 "$scratch/copy" 2>/dev/null | dry_run >"$scratch/one" 2>/dev/null &
eval "$corpora" | tee "$scratch/copy" | dry_run ${cache:+--cache "$cache"} >"$scratch/all"
wait $!
to_train=$(total all to_train)
echo "$to_train of $(total all models) models to train;" \
    "$(total all cached) are cached and $(total all skipped) skipped."
[ "$to_train" != 0 ] || exit 0

# The pilot is a shard, so that it is a fair sample of every arm and level. The first one is taken
# that has anything to train.
parts=$(($(total all models) / $(total one models) / pilot_corpora + 1))
for ((part = 0; part < parts; part++)); do
    eval "$corpora" 2>/dev/null | pfsa-select --shard "$part/$parts" -o "$scratch/pilot"
    dry_run --repeat 1 "$scratch/pilot" >"$scratch/few"
    [ "$(total few to_train)" = 0 ] || break
done

for arch in ${archs//,/ }; do
    price "$arch"
done >"$scratch/prices"
awk -v epochs="$epochs" '
    { printf "%-12s %8d models %14.0f tokens an epoch %10.3f core-hours\n", $1, $2, $3, $4
      hours += $4; bytes += $5 }
    END { printf "About %.3f core-hours at %d epochs a network, and %.0f MB of models.\n",
          hours, epochs, bytes / 1e6 }' "$scratch/prices"
