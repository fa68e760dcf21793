/* Reading a string with an automaton: the normalised forward vector after each prefix. It is
 * sparse and held in logarithms, so a step costs only the arcs that it follows, and a branch is
 * never lost to underflow however long the string. */
#ifndef PFSA_FSA_FORWARD_H
#define PFSA_FSA_FORWARD_H

#include "fsa/fsa.h"

typedef struct pfsa_forward {
    const pfsa_fsa *fsa;
    int32_t n_active;  /* 0 after a prefix of probability 0 */
    int32_t *state;    /* [n_active] */
    double *log_share; /* [n_active]: log P(state | prefix) */
    double log_prefix; /* the log probability that a string begins with the prefix */
    int32_t *starts, n_starts, *next_state;
    double *pending;
} pfsa_forward;

/* Makes a reader, at the empty prefix. */
PFSA_MUST_USE pfsa_status pfsa_forward_init(pfsa_arena *arena, const pfsa_fsa *fsa,
                                            pfsa_forward *forward, pfsa_error *err);

void pfsa_forward_reset(pfsa_forward *forward);
void pfsa_forward_step(pfsa_forward *forward, int32_t symbol);

/* Resets, then steps through a prefix. */
void pfsa_forward_read(pfsa_forward *forward, const int32_t *symbols, size_t length);

/* The next-symbol law in law[0..n_symbols], as probabilities or their logarithms. After a prefix
 * of probability 0, every entry is 0 (-inf). */
void pfsa_forward_law(const pfsa_forward *forward, double *law);
void pfsa_forward_log_law(const pfsa_forward *forward, double *log_law);

/* The log probability of the prefix as a whole string. */
double pfsa_forward_log_prob(const pfsa_forward *forward);

#endif
