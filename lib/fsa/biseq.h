/* The bisequential decomposition (Gamma, eta, g) of an unambiguous automaton (Elgot and Mezei).
 *
 * A latent is the set of states from which some suffix leads to a stop. eta reads a string from
 * the right and gives each symbol the latent of the suffix after it. g is a deterministic automaton
 * over pairs of a symbol and a latent, with g(eta(x)) = P(x). */
#ifndef PFSA_FSA_BISEQ_H
#define PFSA_FSA_BISEQ_H

#include "fsa/fsa.h"
#include "fsa/subsets.h"

/* The most states and arcs that g may have, together. */
#define PFSA_MAX_BISEQ_SIZE 5000000

/* One of g's symbols: reading `symbol` backwards leads from the latent `after` to `before`. */
typedef struct pfsa_label {
    int32_t after, symbol, before;
} pfsa_label;

typedef struct pfsa_biseq {
    pfsa_subsets latents; /* latent 0 is the states that can stop */
    int32_t n_labels;
    pfsa_label *labels; /* g's symbols, sorted by `after` and `symbol` */
    /* Its symbols are named SYMBOL/zN, and its states STATE/zN and `start`. */
    const pfsa_fsa *g;
} pfsa_biseq;

/* Fails with PFSA_EDATA and a witness if the automaton is ambiguous, and with PFSA_ELIMIT past
 * max_latents or the size above, both before any solve. The cost is linear in g's size, and two
 * linear solves. */
PFSA_MUST_USE pfsa_status pfsa_biseq_make(pfsa_arena *arena, const pfsa_fsa *fsa,
                                          int32_t max_latents, pfsa_biseq *biseq, pfsa_error *err);

/* eta: writes g's symbol for each of a string's. False if no state leads to a stop by the string,
 * which then has no labels. */
PFSA_MUST_USE bool pfsa_biseq_label(const pfsa_biseq *biseq, const int32_t *symbols, size_t length,
                                    int32_t *labels);

#endif
