#include "counting.h"

#include "pfsa/semiring.h"

const pfsa_event *test_event(pfsa_arena *arena, const pfsa_fsa *fsa, const char *text) {
    pfsa_error err;
    const pfsa_event *event;
    assert_ok(pfsa_event_parse(arena, fsa, text, &event, &err));
    return event;
}

const pfsa_bins *test_bins(pfsa_arena *arena, const pfsa_event *event) {
    pfsa_error err;
    const pfsa_bins *bins;
    assert_ok(pfsa_bins_new(arena, event, NULL, &bins, &err));
    return bins;
}

/* A state's first choice is never rare, and leads to the next state or, from the last, to a stop.
 * That keeps every loop far enough from a weight of 1 for the reference. */
static const pfsa_fsa *random_fsa(pfsa_arena *arena, pfsa_rng *rng, int32_t n, double rarity) {
    const char *lines = pfsa_text_format(arena, "> %d 0.25; > %d 0.75", (int)pfsa_rng_below(rng, n),
                                         (int)pfsa_rng_below(rng, 2) % n);
    bool acyclic = pfsa_rng_below(rng, 4) == 0;
    for (int32_t q = 0; q < n; q++) {
        double weight[4], sum = 0;
        size_t n_choices = 1 + pfsa_rng_below(rng, 4);
        for (size_t i = 0; i < n_choices; i++)
            sum += weight[i] =
                (0.3 + pfsa_rng_uniform(rng)) * (i && pfsa_rng_below(rng, 3) == 0 ? rarity : 1);
        for (size_t i = 0; i < n_choices; i++) {
            int32_t to = i ? (int32_t)pfsa_rng_below(rng, (uint64_t)n + 1) : q + 1;
            const char *step = to == n || (acyclic && to <= q) || (i == 1 && q % 2)
                                   ? ""
                                   : pfsa_text_format(arena, "%d %c", to, "ab"[i / 3]);
            lines = pfsa_text_format(arena, "%s; %d %s %.17g", lines, q, step, weight[i] / sum);
        }
    }
    return test_fsa(arena, lines);
}

const pfsa_event *test_random_event(pfsa_arena *arena, pfsa_rng *rng, int32_t n_states,
                                    double rarity) {
    pfsa_error err;
    pfsa_event *event;
    const pfsa_fsa *fsa = random_fsa(arena, rng, n_states, rarity);
    assert_ok(pfsa_event_new(arena, fsa, &event, &err));
    static const int32_t menus[][4] = {{0, 0, 0, 1}, {0, 1, 1, 2}, {0, 0, 2, 4}, {0, 0, 3, 4}};
    const int32_t *menu = menus[pfsa_rng_below(rng, PFSA_COUNT(menus))];
    for (int32_t i = 0; i < fsa->n_arcs; i++)
        event->arc[i] = menu[pfsa_rng_below(rng, 4)];
    for (int32_t q = 0; q < fsa->n_states; q++) {
        event->start[q] = pfsa_rng_below(rng, 3) ? 0 : menu[pfsa_rng_below(rng, 4)];
        event->stop[q] = pfsa_rng_below(rng, 3) ? 0 : menu[pfsa_rng_below(rng, 4)];
    }
    return event;
}

double *test_reference_bins(pfsa_arena *arena, const pfsa_event *event, size_t order) {
    pfsa_error err;
    const pfsa_semiring *ring;
    double *bins = test_alloc(arena, order + 1, sizeof *bins);
    assert_ok(pfsa_semiring_new(arena, PFSA_SEMIRING_LOG, order, &ring, &err));
    assert_ok(pfsa_semiring_bins(ring, event, bins, NULL, &err));
    return bins;
}
