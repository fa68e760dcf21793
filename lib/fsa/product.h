/* The part of an automaton's product with itself that a start leads to, as a graph. */
#ifndef PFSA_FSA_PRODUCT_H
#define PFSA_FSA_PRODUCT_H

#include "fsa/fsa.h"

typedef struct pfsa_pair {
    int32_t state[2];
    int32_t via; /* the last edge of a shortest way here, or -1 for a pair of starts */
} pfsa_pair;

typedef struct pfsa_edge {
    int32_t source, target; /* pairs */
    int32_t arc[2];         /* of the automaton, with one symbol */
} pfsa_edge;

/* Where two paths part, only one of their two orders is followed, and of the edges between pairs
 * (q, q) only those that find a new pair are kept: the others show nothing more. */
typedef struct pfsa_product {
    int32_t n_pairs, n_edges;
    pfsa_pair *pairs;   /* in breadth-first order */
    pfsa_edge *edges;   /* by source */
    size_t *first_edge; /* [n_pairs + 1], if the product is whole */
    bool whole;
    /* The search ends early where two different paths can both go on to stop: at a pair whose
     * states both stop, or at an edge that joins them again. Otherwise both are -1. */
    int32_t stopping_pair, joining_edge;
} pfsa_product;

/* Builds the product, until it is whole, shows ambiguity, or has taken max_steps. */
PFSA_MUST_USE pfsa_status pfsa_product_build(pfsa_arena *arena, const pfsa_fsa *fsa,
                                             size_t max_steps, pfsa_product *product,
                                             pfsa_error *err);

#endif
