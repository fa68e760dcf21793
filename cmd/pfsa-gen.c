/* pfsa-gen: automata from a family, or new weights for those of the input. */
#include <inttypes.h>
#include <math.h>

#include "cli/cli.h"
#include "fsa/generate.h"

enum { RANDOM, PARITY_FREE, NONSEQUENTIAL };

static int family;
static int64_t n_states, n_symbols, n_topologies, n_weights;
static double arc_prob, stop_prob, alpha, max_mean_length = INFINITY;
static bool reweight, trim;

static const pfsa_option options[] = {
    {"family", "NAME", "the kind of automaton", "random", .choice = &family,
     .choices = "random|parity-free|nonsequential"},
    {"states", "N", "states of a random topology", "50", .integer = &n_states, .low = 1,
     .high = PFSA_MAX_STATES},
    {"symbols", "N", "its symbols", "10", .integer = &n_symbols, .low = 1,
     .high = PFSA_MAX_SYMBOLS},
    {"arc-prob", "P", "the chance that a state has an arc for a symbol", "0.5", .real = &arc_prob,
     .high = 1},
    {"stop-prob", "P", "the chance that a state can stop", "0.3", .real = &stop_prob, .above = true,
     .high = 1},
    {"topologies", "T", "random topologies to draw", "1", .integer = &n_topologies, .low = 1},
    {"weights", "W", "weightings of each topology", "1", .integer = &n_weights, .low = 1},
    {"alpha", "A", "the weights' Dirichlet parameter", "1", .real = &alpha, .low = 1e-6,
     .high = 1e12},
    {"max-mean-length", "L", "draw weights again until strings have a mean length of at most L",
     .real = &max_mean_length},
    {"reweight", NULL, "take the topologies from the input", .flag = &reweight},
    {"trim", NULL, "drop unreachable states", .flag = &trim},
    {0}};

static pfsa_status refuse_any(const pfsa_cli *cli, const char *const *names, const char *reason,
                              pfsa_error *err) {
    for (; *names; names++)
        if (pfsa_cli_given(cli, *names))
            return pfsa_fail(err, PFSA_EUSAGE, "--%s: %s", *names, reason);
    return PFSA_OK;
}

static pfsa_status setup(pfsa_cli *cli, pfsa_error *err) {
    static const char *const shaping[] = {"family",   "states",    "symbols",
                                          "arc-prob", "stop-prob", NULL};
    static const char *const weighting[] = {"alpha", "max-mean-length", NULL};
    cli->reads_stream = reweight;
    if (!reweight && cli->arguments.files.count)
        return pfsa_fail(err, PFSA_EUSAGE, "%s: only --reweight reads files",
                         cli->arguments.files.item[0]);
    if (reweight)
        PFSA_TRY(refuse_any(cli, shaping, "--reweight takes the topologies from its input", err));
    if (family != RANDOM)
        PFSA_TRY(refuse_any(cli, shaping + 1, "it is for --family random alone", err));
    if ((reweight || family != RANDOM) && n_topologies > 1)
        return pfsa_fail(err, PFSA_EUSAGE, "--topologies: only --family random draws topologies");
    const char *fixed =
        "the nonsequential example has fixed weights; pipe it to pfsa-gen --reweight";
    if (family == NONSEQUENTIAL && n_weights > 1)
        return pfsa_fail(err, PFSA_EUSAGE, "--weights: %s", fixed);
    if (family == NONSEQUENTIAL)
        PFSA_TRY(refuse_any(cli, weighting, fixed, err));
    if (n_states * n_symbols > PFSA_MAX_ARCS)
        return pfsa_fail(err, PFSA_EUSAGE, "--states times --symbols is past the limit of %d",
                         PFSA_MAX_ARCS);
    return PFSA_OK;
}

/* ",NAME=VALUE" for an id, or nothing for the default. */
static const char *setting(pfsa_arena *arena, const char *name, double value, double usual) {
    return value == usual ? ""
                          : pfsa_text_format(arena, ",%s=%s", name, pfsa_text_real(value).text);
}

static const char *topology_id(pfsa_arena *arena, int64_t index, int64_t seed) {
    if (family != RANDOM)
        return family == PARITY_FREE ? "parity-free" : "nonsequential";
    return pfsa_text_format(arena,
                            "random,states=%" PRId64 ",symbols=%" PRId64 "%s%s,t=%" PRId64 "%s",
                            n_states, n_symbols, setting(arena, "arc-prob", arc_prob, 0.5),
                            setting(arena, "stop-prob", stop_prob, 0.3), index,
                            seed ? pfsa_text_format(arena, ",seed=%" PRId64, seed) : "");
}

/* One job for each weighting, whose task is the id of the topology. */
static pfsa_status submit_weightings(pfsa_item *item, int64_t index, pfsa_error *err) {
    int64_t seed = item->cli->seed;
    for (int64_t w = 0; w < n_weights; w++) {
        pfsa_job *job;
        PFSA_TRY(pfsa_job_new(item, &job, err));
        pfsa_arena *arena = job->arena;
        if (!reweight)
            pfsa_job_name(job, "%s", topology_id(arena, index, seed));
        job->task = (void *)job->id;
        if (family != NONSEQUENTIAL)
            pfsa_job_name(job, "w=%" PRId64 "%s%s%s%s", w, setting(arena, "alpha", alpha, 1),
                          setting(arena, "max-length", max_mean_length, INFINITY),
                          trim ? ",trim" : "",
                          seed ? pfsa_text_format(arena, ",seed=%" PRId64, seed) : "");
        if (item->skipped) /* the others lose all but their topology when they are run */
            pfsa_trial_drop_from(arena, &job->record, "info");
        PFSA_TRY(pfsa_job_submit(job, err));
    }
    return PFSA_OK;
}

static pfsa_status generate(pfsa_item *root, pfsa_error *err) {
    for (int64_t t = 0; t < n_topologies; t++)
        PFSA_TRY(submit_weightings(root, t, err));
    return PFSA_OK;
}

static pfsa_status expand(pfsa_item *trial, pfsa_error *err) {
    return submit_weightings(trial, 0, err);
}

static pfsa_status get_topology(pfsa_job *job, const pfsa_fsa **fsa, pfsa_error *err) {
    if (reweight)
        return pfsa_trial_get_fsa(job->arena, &job->record, fsa, err);
    if (family == PARITY_FREE)
        return pfsa_generate_parity_free(job->arena, fsa, err);
    if (family == NONSEQUENTIAL)
        return pfsa_generate_nonsequential(job->arena, fsa, err);
    pfsa_rng rng = pfsa_rng_seed(pfsa_hash_text(0, job->task));
    pfsa_random_family shape = {(int32_t)n_states, (int32_t)n_symbols, arc_prob, stop_prob};
    return pfsa_generate_random(job->arena, shape, &rng, fsa, err);
}

static pfsa_status run(pfsa_job *job, pfsa_error *err) {
    const pfsa_fsa *fsa;
    pfsa_rng rng = pfsa_rng_seed(pfsa_hash_text(0, job->id));
    PFSA_TRY(get_topology(job, &fsa, err));
    pfsa_trial_drop_from(job->arena, &job->record, "automaton");
    if (trim)
        PFSA_TRY(pfsa_fsa_trim(job->arena, fsa, &fsa, err));
    if (family != NONSEQUENTIAL)
        PFSA_TRY(pfsa_generate_weights(job->arena, fsa, alpha, max_mean_length, &rng, &fsa, err));
    pfsa_trial_set_fsa(job->arena, &job->record, fsa);
    return PFSA_OK;
}

int main(int argc, char **argv) {
    static const pfsa_program program = {
        .name = "pfsa-gen",
        .summary = "Draws probabilistic automata: T topologies with W weightings each.",
        .example = "pfsa-gen --family parity-free --weights 3 --max-mean-length 20 | pfsa-export",
        .options = options,
        .table = "automata",
        .setup = setup,
        .generate = generate,
        .expand = expand,
        .run = run,
    };
    return pfsa_cli_main(&program, argc, argv);
}
