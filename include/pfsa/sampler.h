/* Drawing corpora, exactly from their law given a condition on an event's counts.
 *
 * Making a sampler does the work that its corpora share. It fails with PFSA_EIMPOSSIBLE, naming the
 * nearest possible levels, if the condition has probability 0; with PFSA_ELIMIT past the limits of
 * its bins; and with PFSA_EUSAGE unless there are 1 to 100,000,000 strings and each count is in
 * 0..10^15. A sampler borrows its automaton or its bins. */
#ifndef PFSA_SAMPLER_H
#define PFSA_SAMPLER_H

#include "pfsa/bins.h"
#include "pfsa/corpus.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The `high` of a range that has no upper end. */
#define PFSA_OR_MORE INT64_MAX

typedef struct pfsa_sampler pfsa_sampler;

/* No condition. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_sampler_observe(pfsa_arena *arena, const pfsa_fsa *fsa,
                                                        const pfsa_limits *limits, size_t n_strings,
                                                        const pfsa_sampler **sampler,
                                                        pfsa_error *err);

/* The counts of all the strings add up to a number in low..high, ends included. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_sampler_total(pfsa_arena *arena, const pfsa_bins *bins,
                                                      size_t n_strings, int64_t low, int64_t high,
                                                      const pfsa_sampler **sampler,
                                                      pfsa_error *err);

/* The count of every string is in low..high. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_sampler_each(pfsa_arena *arena, const pfsa_bins *bins,
                                                     size_t n_strings, int64_t low, int64_t high,
                                                     const pfsa_sampler **sampler, pfsa_error *err);

/* Exactly n_with of the strings have a count of `times` or more, where times >= 1. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_sampler_in_strings(pfsa_arena *arena, const pfsa_bins *bins,
                                                           size_t n_strings, int64_t n_with,
                                                           int64_t times,
                                                           const pfsa_sampler **sampler,
                                                           pfsa_error *err);

/* The natural logarithm of the probability that an unconstrained corpus meets the condition. */
PFSA_API double pfsa_sampler_log_propensity(const pfsa_sampler *sampler);

/* Draws a corpus, which borrows nothing. The same sampler and seed give the same corpus, and other
 * seeds give independent ones. Threads may share a sampler if each has its own arena.
 * Fails with PFSA_ELIMIT if the corpus would have too many symbols. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_sampler_draw(pfsa_arena *arena, const pfsa_sampler *sampler,
                                                     uint64_t seed, const pfsa_corpus **corpus,
                                                     pfsa_error *err);

#ifdef __cplusplus
}
#endif
#endif
