/* Automata with events, for the tests of bins and samplers. */
#ifndef PFSA_TESTS_COUNTING_H
#define PFSA_TESTS_COUNTING_H

#include "pfsa/bins.h"
#include "sample/event.h"
#include "support.h"

const pfsa_event *test_event(pfsa_arena *arena, const pfsa_fsa *fsa, const char *text);
const pfsa_bins *test_bins(pfsa_arena *arena, const pfsa_event *event);

/* A non-deterministic automaton with several starts and perhaps unreachable states, with counts of
 * up to 4 on some of its starts, arcs and stops. Some weights are multiplied by `rarity`. */
const pfsa_event *test_random_event(pfsa_arena *arena, pfsa_rng *rng, int32_t n_states,
                                    double rarity);

/* The log bins of one string, by Lehmann's algorithm: [order + 1]. */
double *test_reference_bins(pfsa_arena *arena, const pfsa_event *event, size_t order);

#endif
