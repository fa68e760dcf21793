#include "fsa/support.h"

#include "base/logsum.h"
#include "fsa/structure.h"
#include "fsa/subsets.h"

#include <stdlib.h>

/* An acceptor with one path a string. A positive number marks a start or a stop. */
struct pfsa_support {
    int32_t n_states;
    const double *start, *stop;
    const pfsa_arc *arcs;
    const int32_t *first_arc;
    double *log_count; /* [longest + 1, n_states]: of the ways to a stop in that many steps */
};

typedef struct determiniser {
    pfsa_arena *arena;
    const pfsa_fsa *fsa;
    pfsa_subsets sets;
    pfsa_arc *found, *arcs;
    int32_t *targets, *first_arc, n_arcs;
    size_t arc_capacity, first_capacity, work;
} determiniser;

static int by_symbol_and_target(const void *left, const void *right) {
    const pfsa_arc *a = left, *b = right;
    return a->symbol != b->symbol ? a->symbol - b->symbol : a->target - b->target;
}

static pfsa_status expand_subset(determiniser *d, int32_t set, pfsa_error *err) {
    size_t n = 0;
    for (int32_t m = d->sets.first[set]; m < d->sets.first[set + 1]; m++) {
        int32_t q = d->sets.members[m];
        for (int32_t a = d->fsa->first_arc[q]; a < d->fsa->first_arc[q + 1]; a++)
            d->found[n++] = d->fsa->arcs[a];
    }
    if ((d->work += n) > PFSA_MAX_SUPPORT_SUBSETS)
        return pfsa_fail(err, PFSA_ELIMIT,
                         "the automaton is ambiguous, and counting its strings takes over %d "
                         "steps; ask for shorter lengths",
                         PFSA_MAX_SUPPORT_SUBSETS);
    qsort(d->found, n, sizeof *d->found, by_symbol_and_target);
    for (size_t i = 0; i < n;) {
        pfsa_arc arc = {.source = set, .symbol = d->found[i].symbol};
        size_t count = 0;
        for (; i < n && d->found[i].symbol == arc.symbol; i++)
            if (!count || d->targets[count - 1] != d->found[i].target)
                d->targets[count++] = d->found[i].target;
        PFSA_TRY(pfsa_subsets_add(d->arena, &d->sets, d->targets, count, &arc.target, err));
        PFSA_GROW(d->arena, d->arcs, d->arc_capacity, (size_t)d->n_arcs + 1);
        d->arcs[d->n_arcs++] = arc;
    }
    return PFSA_OK;
}

/* The subset construction, breadth first and only as deep as `longest`. */
static pfsa_status determinise(pfsa_arena *arena, const pfsa_fsa *fsa, size_t longest,
                               pfsa_support *support, pfsa_error *err) {
    determiniser d = {.arena = arena, .fsa = fsa};
    PFSA_ALLOC(arena, d.found, (size_t)fsa->n_arcs);
    PFSA_ALLOC(arena, d.targets, (size_t)fsa->n_states);
    size_t n = 0, depth = 0;
    for (int32_t q = 0; q < fsa->n_states; q++)
        if (fsa->start[q] > 0)
            d.targets[n++] = q;
    int32_t set;
    PFSA_TRY(pfsa_subsets_add(arena, &d.sets, d.targets, n, &set, err));
    for (int32_t level_end = 1; set < d.sets.count; set++) {
        if (set == level_end) {
            depth++;
            level_end = d.sets.count;
        }
        if (depth < longest)
            PFSA_TRY(expand_subset(&d, set, err));
        PFSA_GROW(arena, d.first_arc, d.first_capacity, (size_t)set + 2);
        d.first_arc[set + 1] = d.n_arcs;
    }
    double *start, *stop;
    PFSA_ALLOC(arena, start, (size_t)d.sets.count);
    PFSA_ALLOC(arena, stop, (size_t)d.sets.count);
    start[0] = 1;
    for (set = 0; set < d.sets.count; set++)
        for (int32_t m = d.sets.first[set]; m < d.sets.first[set + 1]; m++)
            stop[set] += fsa->stop[d.sets.members[m]];
    *support = (pfsa_support){d.sets.count, start, stop, d.arcs, d.first_arc, NULL};
    return PFSA_OK;
}

static pfsa_status count_paths(pfsa_arena *arena, pfsa_support *s, size_t longest,
                               pfsa_error *err) {
    size_t n = (size_t)s->n_states, size = n + (size_t)s->first_arc[n];
    if (pfsa_size_mul(longest + 1, size) > PFSA_MAX_SUPPORT_WORK)
        return pfsa_fail(err, PFSA_ELIMIT,
                         "counting strings of length %zu over %zu states and arcs takes over %d "
                         "steps; ask for shorter lengths",
                         longest, size, PFSA_MAX_SUPPORT_WORK);
    PFSA_ALLOC(arena, s->log_count, (longest + 1) * n);
    for (size_t q = 0; q < n; q++)
        s->log_count[q] = s->stop[q] > 0 ? 0 : -INFINITY;
    for (size_t length = 1; length <= longest; length++)
        for (size_t q = 0; q < n; q++) {
            double sum = -INFINITY;
            for (int32_t a = s->first_arc[q]; a < s->first_arc[q + 1]; a++)
                sum = pfsa_log_add(sum, s->log_count[(length - 1) * n + s->arcs[a].target]);
            s->log_count[length * n + q] = sum;
        }
    return PFSA_OK;
}

pfsa_status pfsa_support_make(pfsa_arena *arena, const pfsa_fsa *fsa, size_t longest,
                              const pfsa_support **support, pfsa_error *err) {
    pfsa_support *s;
    PFSA_ALLOC(arena, s, 1);
    *support = s;
    pfsa_structure structure;
    PFSA_TRY(pfsa_fsa_structure(arena, fsa, PFSA_PRODUCT_STEPS, &structure, err));
    if (structure.unambiguous == PFSA_YES)
        *s = (pfsa_support){fsa->n_states, fsa->start, fsa->stop, fsa->arcs, fsa->first_arc, NULL};
    else
        PFSA_TRY(determinise(arena, fsa, longest, s, err));
    return count_paths(arena, s, longest, err);
}

/* Picks among choices, each of which leads to exp(log_count) strings. Given a generator it does so
 * in proportion to those; without one, it finds the string whose rank is `left`. */
typedef struct picker {
    pfsa_rng *rng;
    double log_total, left;
    bool done;
} picker;

static void start_choice(picker *p, double log_total) {
    p->done = false;
    p->log_total = log_total;
    if (p->rng)
        p->left = pfsa_rng_uniform(p->rng);
}

/* Whether this choice is the one so far: it is final once `done` is set. */
static bool offer(picker *p, double log_count) {
    if (log_count == -INFINITY)
        return false;
    double size = p->rng ? exp(log_count - p->log_total) : round(exp(log_count));
    p->done = p->left < size;
    if (!p->done)
        p->left -= size;
    return true;
}

static void pick_string(const pfsa_support *s, picker *p, double log_total, size_t length,
                        int32_t *symbols) {
    const double *log_count = s->log_count + length * (size_t)s->n_states;
    int32_t state = 0;
    start_choice(p, log_total);
    for (int32_t q = 0; q < s->n_states && !p->done; q++)
        if (s->start[q] > 0 && offer(p, log_count[q]))
            state = q;
    for (size_t i = 0; i < length; i++) {
        start_choice(p, log_count[state]);
        log_count -= s->n_states;
        for (int32_t a = s->first_arc[state], end = s->first_arc[state + 1]; a < end && !p->done;
             a++)
            if (offer(p, log_count[s->arcs[a].target])) {
                symbols[i] = s->arcs[a].symbol;
                state = s->arcs[a].target;
            }
    }
}

pfsa_status pfsa_support_list(pfsa_arena *arena, const pfsa_support *s, size_t length, size_t most,
                              pfsa_rng *rng, pfsa_corpus *strings, pfsa_error *err) {
    double log_total = -INFINITY;
    for (int32_t q = 0; q < s->n_states; q++)
        if (s->start[q] > 0)
            log_total = pfsa_log_add(log_total, s->log_count[length * (size_t)s->n_states + q]);
    double total = round(exp(log_total));
    bool all = total <= (double)most;
    int32_t *symbols;
    PFSA_ALLOC(arena, symbols, length);
    for (size_t i = 0; i < (all ? (size_t)total : most); i++) {
        pick_string(s, &(picker){.rng = all ? NULL : rng, .left = (double)i}, log_total, length,
                    symbols);
        PFSA_TRY(pfsa_corpus_append(arena, strings, symbols, length, err));
    }
    return PFSA_OK;
}
