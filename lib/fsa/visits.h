/* An automaton's arcs as a linear system. */
#ifndef PFSA_FSA_VISITS_H
#define PFSA_FSA_VISITS_H

#include "fsa/fsa.h"
#include "linalg/solve.h"

/* The factors of I - A, where A has the arcs that leave reachable states. An arc for which
 * counted[arc] is not 0 is an exit instead; `counted` may be NULL. */
PFSA_MUST_USE pfsa_status pfsa_fsa_factor(pfsa_arena *arena, const pfsa_fsa *fsa,
                                          const int32_t *counted, const pfsa_factors **factors,
                                          pfsa_error *err);

/* The expected length, or for a large automaton a lower bound that is cheaper than a solve: the
 * mean with the longest millionth of strings cut short. */
PFSA_MUST_USE pfsa_status pfsa_fsa_rough_length(pfsa_arena *arena, const pfsa_fsa *fsa,
                                                double *length, pfsa_error *err);

#endif
