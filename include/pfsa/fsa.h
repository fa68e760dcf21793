/* Probabilistic finite-state automata. States and symbols are numbered from 0 and have names. */
#ifndef PFSA_FSA_H
#define PFSA_FSA_H

#include "pfsa/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A valid automaton: the start weights sum to 1, as do the arcs and the stop of each reachable
 * state, and each reachable state can reach a stop. It may be non-deterministic. */
typedef struct pfsa_fsa pfsa_fsa;

/* An automaton being put together. Names are copied, and numbered as they first appear. */
typedef struct pfsa_builder pfsa_builder;

PFSA_API PFSA_MUST_USE pfsa_status pfsa_builder_new(pfsa_arena *arena, pfsa_builder **builder,
                                                    pfsa_error *err);

/* Weights are probabilities. Giving the same start, arc or stop again adds to its weight. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_builder_add_start(pfsa_builder *builder, const char *state,
                                                          double weight, pfsa_error *err);
PFSA_API PFSA_MUST_USE pfsa_status pfsa_builder_add_arc(pfsa_builder *builder, const char *source,
                                                        const char *symbol, const char *target,
                                                        double weight, pfsa_error *err);
PFSA_API PFSA_MUST_USE pfsa_status pfsa_builder_add_stop(pfsa_builder *builder, const char *state,
                                                         double weight, pfsa_error *err);

/* The automaton, in the builder's arena; the builder is spent. Sums within 1e-6 of 1 are rescaled.
 * Fails with PFSA_EDATA, naming a state, if the automaton is not valid. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_builder_finish(pfsa_builder *builder, const pfsa_fsa **fsa,
                                                       pfsa_error *err);

PFSA_API size_t pfsa_fsa_count_states(const pfsa_fsa *fsa);
PFSA_API size_t pfsa_fsa_count_symbols(const pfsa_fsa *fsa);

/* Names belong to the automaton. NULL for a number out of range. */
PFSA_API const char *pfsa_fsa_state_name(const pfsa_fsa *fsa, size_t state);
PFSA_API const char *pfsa_fsa_symbol_name(const pfsa_fsa *fsa, size_t symbol);

/* Expected visits to each state in one string, written to visits[0..states). Unreachable states
 * get 0. One linear solve. Fails with PFSA_ENOMEM. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_fsa_visits(const pfsa_fsa *fsa, double *visits,
                                                   pfsa_error *err);

#ifdef __cplusplus
}
#endif
#endif
