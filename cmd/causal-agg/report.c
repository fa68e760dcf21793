#include "report.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NAMED_SHARDS 20

struct shard {
    int64_t index, of;
};

pfsa_status note_shard(pfsa_arena *arena, shard_list *shards, const pfsa_value *record,
                       pfsa_error *err) {
    if (!pfsa_value_is(pfsa_value_find(record, "type"), "source") ||
        !pfsa_value_is(pfsa_value_find(record, "program"), "pfsa-select") ||
        !pfsa_value_find(record, "options.shard"))
        return PFSA_OK;
    const char *text;
    PFSA_TRY(pfsa_field_text(record, "options.shard", &text, err));
    const char *slash = strchr(text, '/');
    struct shard shard;
    if (!slash || !pfsa_text_to_int(slash + 1, &shard.of) ||
        !pfsa_text_to_int(pfsa_text_copy(arena, text, (size_t)(slash - text)), &shard.index) ||
        shard.index < 0 || shard.index >= shard.of)
        return pfsa_fail(err, PFSA_EDATA, "options.shard: '%s' is not I/N", text);
    PFSA_GROW(arena, shards->item, shards->capacity, shards->count + 1);
    shards->item[shards->count++] = shard;
    return PFSA_OK;
}

static int compare_shards(const void *left, const void *right) {
    const struct shard *a = left, *b = right;
    if (a->of != b->of)
        return a->of < b->of ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* For the sorted shards of one division. */
static void report_division(pfsa_cli *cli, const struct shard *seen, size_t count) {
    int64_t of = seen->of, missing = of - 1, named = 0;
    for (size_t i = 1; i < count; i++)
        missing -= seen[i].index != seen[i - 1].index;
    const char *list = "";
    for (struct shard shard = {0, of}; shard.index < of && named < MAX_NAMED_SHARDS; shard.index++)
        if (!bsearch(&shard, seen, count, sizeof *seen, compare_shards))
            list = pfsa_text_format(cli->arena, "%s%s%lld/%lld", list, named++ ? ", " : "",
                                    (long long)shard.index, (long long)of);
    if (missing > 0)
        pfsa_cli_warn(cli, "missing shards (%lld of %lld): %s%s; the estimates lack their trials",
                      (long long)missing, (long long)of, list, named < missing ? ", ..." : "");
}

void report_shards(pfsa_cli *cli, shard_list *shards) {
    if (shards->count == 0)
        return;
    qsort(shards->item, shards->count, sizeof *shards->item, compare_shards);
    for (size_t at = 0, end = 1; end <= shards->count; end++)
        if (end == shards->count || shards->item[end].of != shards->item[at].of) {
            report_division(cli, &shards->item[at], end - at);
            at = end;
        }
}

void report_trials(pfsa_cli *cli, const pfsa_study *study) {
    size_t total = study->n_trials, unserved = 0;
    if (study->n_duplicates)
        pfsa_cli_warn(cli, "duplicate trials count once: %zu had the id and tags of another, as %s",
                      study->n_duplicates, study->duplicate);
    if (study->n_skipped)
        pfsa_cli_warn(cli,
                      "%zu of %zu trials were skipped, and the estimates are for the rest; "
                      "pfsa-export --table kl says why",
                      study->n_skipped, total);
    if (study->n_unmeasured)
        pfsa_cli_warn(cli,
                      "%zu of %zu trials are left out: the part to measure is not in them, or has "
                      "weight 0",
                      study->n_unmeasured, total);
    if (study->n_foreign)
        pfsa_cli_warn(cli, "%zu of %zu trials are left out: cdraw did not draw their corpora",
                      study->n_foreign, total);
    for (size_t i = 0; i < study->observed.count; i++)
        unserved += !study->observed.item[i].served && !study->observed.item[i].skipped;
    if (unserved)
        pfsa_cli_warn(cli,
                      "%zu of %zu trials are left out: they are observational, and no level has "
                      "their learner, corpus size and tags",
                      unserved, total);
}

static const char *const doubts[PFSA_N_DOUBTS] = {
    [PFSA_DOUBT_INFINITE] = "a kl is infinite, so its mean is inf and its errors are NA; a model "
                            "rules out something possible, which smoothing would prevent",
    [PFSA_DOUBT_FEW_CLUSTERS] = "an arm has fewer than 10 clusters, so its errors are unreliable "
                                "(NA with one); add automata, or see --cluster",
    [PFSA_DOUBT_ONE_AUTOMATON] = "one automaton is compared through a bin wider than its rule, so "
                                 "delta shows only the bin's bias; use cdraw --around",
    [PFSA_DOUBT_OFF_LEVEL] = "obs_level is over 10% from the level, which biases delta; narrow "
                             "--window, or use cdraw --around",
    [PFSA_DOUBT_LOW_ESS] = "ess is below 30, so mu_rw rests on few automata (below 5 its errors "
                           "are NA); add automata",
    [PFSA_DOUBT_EMPTY_BIN] = "no observational trial is in the bin, so delta is NA; add some, or "
                             "see mu_rw",
    [PFSA_DOUBT_UNCOUNTED] = "observational trials that lack the event's row are left out; give "
                             "kldecomp that --event, or all of --by",
    [PFSA_DOUBT_UNPAIRED] = "no corpus is shared with the learner of --versus, so diff is NA",
};

void report_rows(pfsa_cli *cli, const pfsa_estimate *rows, size_t count) {
    for (pfsa_doubt doubt = 0; doubt < PFSA_N_DOUBTS; doubt++) {
        const pfsa_cell *first = NULL;
        size_t n_rows = 0;
        for (size_t i = 0; i < count; i++)
            if (rows[i].doubts[doubt] && n_rows++ == 0)
                first = &rows[i].cell;
        if (first)
            pfsa_cli_warn(cli, "%zu of %zu rows (first: %s %s %s %lld): %s", n_rows, count,
                          first->learner, first->event, first->rule, (long long)first->level,
                          doubts[doubt]);
    }
}
