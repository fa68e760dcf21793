/* The strings of one length that an automaton gives a positive probability, whatever it is. */
#ifndef PFSA_FSA_SUPPORT_H
#define PFSA_FSA_SUPPORT_H

#include "base/random.h"
#include "fsa/corpus.h"

/* The most that the longest length times the states and arcs may be. */
#define PFSA_MAX_SUPPORT_WORK 200000000
/* The most states and arcs in the subset construction of an ambiguous automaton. */
#define PFSA_MAX_SUPPORT_SUBSETS 20000000

typedef struct pfsa_support pfsa_support;

/* Counts the strings of each length up to `longest`, as paths: of the automaton, which it borrows,
 * or if that is ambiguous, of its subset construction. PFSA_ELIMIT past the limits above. */
PFSA_MUST_USE pfsa_status pfsa_support_make(pfsa_arena *arena, const pfsa_fsa *fsa, size_t longest,
                                            const pfsa_support **support, pfsa_error *err);

/* Adds to a corpus each string of a length up to that. Where there are more than `most`, it adds
 * `most` independent, uniform draws instead. */
PFSA_MUST_USE pfsa_status pfsa_support_list(pfsa_arena *arena, const pfsa_support *support,
                                            size_t length, size_t most, pfsa_rng *rng,
                                            pfsa_corpus *strings, pfsa_error *err);

#endif
