/* Evaluation prefixes: for each state, exact draws from the paths that lead to it. They are walked
 * backwards from the state, so a rare state costs no more than a common one. */
#ifndef PFSA_MEASURE_PREFIXES_H
#define PFSA_MEASURE_PREFIXES_H

#include "fsa/corpus.h"

#define PFSA_DEFAULT_PREFIXES 200
#define PFSA_MAX_PREFIXES 10000000
#define PFSA_MAX_PREFIX_LENGTH 10000000
#define PFSA_MAX_PREFIX_SYMBOLS 200000000

typedef struct pfsa_prefixes {
    pfsa_corpus strings; /* distinct, and in lexicographic order */
    size_t per_state;
    int32_t *draws; /* [n_states][per_state]: indices of strings; -1 for a state never visited */
} pfsa_prefixes;

/* The draws depend on the automaton's hash and `seed` alone, and a state's first draws do not
 * depend on per_state. `visits` is from pfsa_fsa_visits. O(log arcs) a symbol, and one sort.
 * Fails with PFSA_ELIMIT if one prefix or all of them together pass the limits above. */
PFSA_MUST_USE pfsa_status pfsa_prefixes_draw(pfsa_arena *arena, const pfsa_fsa *fsa,
                                             const double *visits, size_t per_state, int64_t seed,
                                             pfsa_prefixes *prefixes, pfsa_error *err);

#endif
