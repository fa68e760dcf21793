/* Which totals a number of strings can have: decided in whole numbers, from the graph and from
 * which bins are zero. */
#ifndef PFSA_SAMPLE_POSSIBLE_H
#define PFSA_SAMPLE_POSSIBLE_H

#include "pfsa/sampler.h"
#include "sample/bins.h"

/* One string's count is one of least, least + step, ... most, of which the ends can occur. */
typedef struct pfsa_lattice {
    int64_t least, step;
    int64_t most; /* or PFSA_OR_MORE */
} pfsa_lattice;

/* O(arcs log states). */
PFSA_MUST_USE pfsa_status pfsa_lattice_find(pfsa_arena *arena, const pfsa_event *event,
                                            pfsa_lattice *lattice, pfsa_error *err);

/* n times a count, or PFSA_OR_MORE if that is too large to hold. */
static inline int64_t pfsa_count_times(int64_t count, int64_t n) {
    int64_t product;
    return __builtin_mul_overflow(count, n, &product) ? PFSA_OR_MORE : product;
}

/* Moves *low and *high inwards to the lattice of the totals of n_strings strings, and leaves an
 * open end open. Fails with PFSA_EIMPOSSIBLE if no total between them is possible: the message
 * calls them `what`, and names the nearest that are. */
PFSA_MUST_USE pfsa_status pfsa_lattice_narrow(pfsa_arena *arena, const pfsa_bins *bins,
                                              const pfsa_lattice *lattice, int64_t n_strings,
                                              const char *what, int64_t *low, int64_t *high,
                                              pfsa_error *err);

/* The end of such a message, for the nearest levels below and above, each -1 if there is none. */
const char *pfsa_nearest_describe(pfsa_arena *arena, const char *noun, int64_t below,
                                  int64_t above);

#endif
