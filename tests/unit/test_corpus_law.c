/* The frequencies of whole corpora under each rule, against an enumeration of paths. */
#include "counting.h"
#include "pfsa/sampler.h"

#include <math.h>

#define STRINGS 3
#define DRAWS 30000
#define MOST_PATHS 64
#define MOST_COUNT 64
#define FAINTEST 1e-9
/* A chi-square statistic fails this many standard deviations above its mean. */
#define THRESHOLD 4.5

typedef struct path {
    uint64_t hash;
    int64_t count;
    double prob;
} path;

typedef struct world {
    pfsa_arena *arena;
    const pfsa_event *event;
    path paths[MOST_PATHS];
    size_t n_paths;
} world;

typedef struct rule {
    enum { NONE, TOTAL, EACH, IN_STRINGS } kind;
    int64_t low, high; /* for IN_STRINGS, the strings and the times */
} rule;

static void enumerate(world *w, int32_t q, path so_far) {
    const pfsa_fsa *fsa = w->event->fsa;
    if (so_far.prob < FAINTEST)
        return;
    if (fsa->stop[q] > 0) {
        assert_true(w->n_paths < MOST_PATHS);
        w->paths[w->n_paths++] =
            (path){so_far.hash, so_far.count + w->event->stop[q], so_far.prob * fsa->stop[q]};
    }
    for (int32_t i = fsa->first_arc[q]; i < fsa->first_arc[q + 1]; i++)
        enumerate(w, fsa->arcs[i].target,
                  (path){pfsa_hash_int(so_far.hash, (uint64_t)i), so_far.count + w->event->arc[i],
                         so_far.prob * fsa->arcs[i].weight});
}

/* Two starts, two loops, two arcs with one symbol, and counts on all kinds of step. A state that is
 * hardly ever reached, with many arcs, leaves no room for tables: each step is then a search. */
static world make_world(pfsa_arena *arena, int n_padding) {
    pfsa_error err;
    const char *lines = "> p 0.6; > q 0.4; p p a 0.25; p r a 0.45; p 0.3; q q b 0.2; q r a 0.3;"
                        "q 0.5; r 1; r pad b 1e-13; end 1";
    for (int i = 0; i < 64; i++) {
        const char *more = "";
        for (int j = 0; j < n_padding / 64; j++)
            more = pfsa_text_format(arena, "%s; pad end s%d.%d %.17g", more, i, j, 1.0 / n_padding);
        lines = pfsa_text_format(arena, "%s%s", lines, more);
    }
    static const pfsa_count counts[] = {
        {"p", "a", "p", 1}, {"q", "a", NULL, 2}, {NULL, NULL, "q", 1}, {"r", NULL, NULL, 1}};
    world w = {.arena = arena};
    const pfsa_fsa *fsa = test_fsa(arena, lines);
    assert_ok(pfsa_event_from_counts(arena, fsa, counts, PFSA_COUNT(counts), &w.event, &err));
    for (int32_t q = 0; q < fsa->n_states; q++)
        enumerate(&w, q, (path){pfsa_hash_int(0, (uint64_t)q), w.event->start[q], fsa->start[q]});
    return w;
}

/* A corpus is a number with a digit for each string's path. */
static size_t count_corpora(const world *w) {
    return w->n_paths * w->n_paths * w->n_paths;
}

static double prob_if_allowed(const world *w, rule r, size_t corpus) {
    int64_t total = 0, n_inside = 0, n_with = 0;
    double prob = 1;
    for (int i = 0; i < STRINGS; i++, corpus /= w->n_paths) {
        const path *p = &w->paths[corpus % w->n_paths];
        prob *= p->prob;
        total += p->count;
        n_inside += p->count >= r.low && p->count <= r.high;
        n_with += p->count >= r.high;
    }
    bool allowed[] = {true, total >= r.low && total <= r.high, n_inside == STRINGS,
                      n_with == r.low};
    return allowed[r.kind] ? prob : 0;
}

static double propensity(const world *w, rule r) {
    double sum = 0;
    for (size_t corpus = 0; corpus < count_corpora(w); corpus++)
        sum += prob_if_allowed(w, r, corpus);
    return sum;
}

/* In standard deviations. Corpora expected fewer than 5 times share one cell. */
static double misfit(const world *w, rule r, const double *seen) {
    double scale = DRAWS / propensity(w, r), statistic = 0, n_cells = 0, rare_seen = 0, rare = 0;
    for (size_t corpus = 0; corpus < count_corpora(w); corpus++) {
        double expected = scale * prob_if_allowed(w, r, corpus);
        assert_true(expected > 0 || seen[corpus] == 0);
        if (expected < 5) {
            rare += expected;
            rare_seen += seen[corpus];
        } else {
            statistic += pow(seen[corpus] - expected, 2) / expected;
            n_cells++;
        }
    }
    assert_true(n_cells >= 20);
    return (statistic + pow(rare_seen - rare, 2) / rare - n_cells) / sqrt(2 * n_cells);
}

/* Bowker's test that swapping the first and last strings changes nothing, likewise. */
static double asymmetry(const world *w, const double *seen) {
    size_t n = w->n_paths;
    double statistic = 0, n_pairs = 0;
    for (size_t first = 0; first < n; first++)
        for (size_t last = 0; last < first; last++) {
            double one_way = 0, other_way = 0;
            for (size_t middle = 0; middle < n; middle++) {
                one_way += seen[(first * n + middle) * n + last];
                other_way += seen[(last * n + middle) * n + first];
            }
            if (one_way + other_way >= 10) {
                statistic += pow(one_way - other_way, 2) / (one_way + other_way);
                n_pairs++;
            }
        }
    return (statistic - n_pairs) / sqrt(2 * n_pairs);
}

static size_t number_of(const world *w, const pfsa_corpus *corpus) {
    size_t number = 0;
    for (size_t i = 0; i < STRINGS; i++) {
        uint64_t hash = pfsa_hash_int(0, (uint64_t)corpus->starts[i]);
        for (int64_t at = corpus->offsets[i]; at < corpus->offsets[i + 1]; at++)
            hash = pfsa_hash_int(hash, (uint64_t)corpus->arcs[at]);
        size_t p = 0;
        while (p < w->n_paths && w->paths[p].hash != hash)
            p++;
        assert_true(p < w->n_paths);
        number = number * w->n_paths + p;
    }
    return number;
}

static void check_rule(const world *w, rule r) {
    pfsa_error err;
    pfsa_arena *arena = pfsa_arena_child(w->arena);
    const pfsa_bins *bins = test_bins(arena, w->event);
    const pfsa_sampler *sampler;
    if (r.kind == NONE)
        assert_ok(pfsa_sampler_observe(arena, w->event->fsa, NULL, STRINGS, &sampler, &err));
    else
        assert_ok((r.kind == TOTAL  ? pfsa_sampler_total
                   : r.kind == EACH ? pfsa_sampler_each
                                    : pfsa_sampler_in_strings)(arena, bins, STRINGS, r.low, r.high,
                                                               &sampler, &err));
    assert_near(pfsa_sampler_log_propensity(sampler), log(propensity(w, r)), 1e-6);
    double *seen = test_alloc(arena, count_corpora(w), sizeof *seen);
    for (uint64_t seed = 0; seed < DRAWS; seed++) {
        pfsa_arena *own = pfsa_arena_child(arena);
        const pfsa_corpus *corpus;
        assert_ok(pfsa_sampler_draw(own, sampler, seed, &corpus, &err));
        seen[number_of(w, corpus)]++;
        pfsa_arena_free(own);
    }
    assert_near(misfit(w, r, seen), 0, THRESHOLD);
    assert_near(asymmetry(w, seen), 0, THRESHOLD);
    pfsa_arena_free(arena);
}

static const rule rules[] = {
    {NONE, 0, 0},
    {TOTAL, 2, 2},
    {TOTAL, 8, 8},
    {TOTAL, 2, PFSA_OR_MORE},
    {TOTAL, 7, PFSA_OR_MORE},
    {TOTAL, 1, 2},
    {TOTAL, 3, 6},
    {TOTAL, 7, 10},
    {EACH, 1, 1},
    {EACH, 1, 3},
    {EACH, 2, PFSA_OR_MORE},
    {IN_STRINGS, 2, 1},
    {IN_STRINGS, 1, 3},
};

static void every_rule_has_its_law_with_tables(void **state) {
    world w = make_world(*state, 64);
    for (size_t i = 0; i < PFSA_COUNT(rules); i++)
        check_rule(&w, rules[i]);
}

static void every_rule_has_its_law_with_searches(void **state) {
    world w = make_world(*state, 4096);
    for (size_t i = 2; i < PFSA_COUNT(rules); i += 2)
        check_rule(&w, rules[i]);
}

/* Entry m of the r-th convolution power. */
static double power_at(const double *z, int r, int64_t m) {
    double sum = r == 0 && m == 0;
    for (int64_t i = 0; r > 0 && i <= m; i++)
        sum += z[i] * power_at(z, r - 1, m - i);
    return sum;
}

/* Up to a factor, P(this string's count >= i) with m due from it and r more: as Theorem C.1 of
 * "Measuring scarcity-complexity collision in language model estimation" is printed, or corrected.
 */
static double survival(const double *z, const double *tail, int r, int64_t m, int64_t i,
                       bool printed) {
    double sum = printed ? tail[i] * power_at(tail, r, m) : tail[i];
    for (int64_t j = 1; j <= m; j++)
        sum += printed ? tail[i + j] * power_at(z, r, m - j)
                       : (tail[i > j ? i : j] - tail[i]) * power_at(z, r, m - j);
    return sum;
}

/* Draws "at least `level`" by that formula. Corpora that break the rule are drawn again, so that it
 * is the frequencies which are judged. */
static double *draw_by_theorem(const world *w, int64_t level, bool printed) {
    double z[MOST_COUNT] = {0}, tail[MOST_COUNT + 1] = {0};
    double(*weight)[MOST_PATHS] =
        test_alloc(w->arena, STRINGS * ((size_t)level + 1), sizeof *weight);
    for (size_t p = 0; p < w->n_paths; p++)
        z[w->paths[p].count] += w->paths[p].prob;
    for (int i = MOST_COUNT - 1; i >= 0; i--)
        tail[i] = tail[i + 1] + z[i];
    for (int64_t row = 0; row < STRINGS * (level + 1); row++)
        for (size_t p = 0; p < w->n_paths; p++) {
            int r = (int)(row % STRINGS);
            int64_t m = row / STRINGS, i = w->paths[p].count;
            double mass =
                survival(z, tail, r, m, i, printed) - survival(z, tail, r, m, i + 1, printed);
            weight[row][p] = fmax(mass, 0) * w->paths[p].prob / z[i];
        }
    double *seen = test_alloc(w->arena, count_corpora(w), sizeof *seen);
    pfsa_rng rng = pfsa_rng_seed(0);
    for (int n_drawn = 0; n_drawn < DRAWS;) {
        size_t corpus = 0;
        int64_t due = level;
        for (int r = STRINGS - 1; r >= 0; r--) {
            size_t p = pfsa_rng_pick(&rng, weight[due * STRINGS + r], w->n_paths);
            corpus = corpus * w->n_paths + p;
            due = due > w->paths[p].count ? due - w->paths[p].count : 0;
        }
        seen[corpus] += due == 0;
        n_drawn += due == 0;
    }
    return seen;
}

static void the_tests_reject_the_theorem_as_printed(void **state) {
    world w = make_world(*state, 64);
    rule at_least = {TOTAL, 7, PFSA_OR_MORE};
    const double *printed = draw_by_theorem(&w, at_least.low, true);
    const double *corrected = draw_by_theorem(&w, at_least.low, false);
    assert_true(misfit(&w, at_least, printed) > 10 * THRESHOLD);
    assert_true(asymmetry(&w, printed) > 10 * THRESHOLD);
    assert_near(misfit(&w, at_least, corrected), 0, THRESHOLD);
    assert_near(asymmetry(&w, corrected), 0, THRESHOLD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(every_rule_has_its_law_with_tables),
        arena_test(every_rule_has_its_law_with_searches),
        arena_test(the_tests_reject_the_theorem_as_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
