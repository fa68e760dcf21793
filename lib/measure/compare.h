/* A model Q against its automaton P, on whole strings. The strings that are used depend on the
 * automaton and the seed alone, so learners are compared on the same ones. */
#ifndef PFSA_MEASURE_COMPARE_H
#define PFSA_MEASURE_COMPARE_H

#include "learn/model.h"

#define PFSA_DEFAULT_SAMPLES 1000
/* The most symbols in the strings of one divergence, or of one length. */
#define PFSA_MAX_COMPARED_SYMBOLS 50000000

/* An expectation under P. `se` is 0 if nothing was drawn, and NAN if the mean is infinite. */
typedef struct pfsa_expectation {
    double mean, se;
} pfsa_expectation;

typedef struct pfsa_divergence {
    pfsa_expectation ratio; /* of max(P, Q) / min(P, Q) */
    pfsa_expectation kl;    /* of log(P / Q) */
    double elbo_gap;        /* of log P minus the bivae's bound; NAN for other learners */
    double enumerated_mass; /* the share of P that was summed and not drawn */
} pfsa_divergence;

/* Sums over the most probable strings, which a best-first search of a fixed size finds, and draws
 * n_samples (at least 2) from all the others. */
PFSA_MUST_USE pfsa_status pfsa_compare_divergence(pfsa_arena *arena, const pfsa_fsa *fsa,
                                                  const pfsa_model *model, size_t n_samples,
                                                  int64_t seed, pfsa_divergence *divergence,
                                                  pfsa_error *err);

/* |log P - log Q| over the strings of one length that P allows, unweighted. */
typedef struct pfsa_length_gap {
    int64_t length;
    int64_t strings;  /* how many were compared: all of them, or n_samples uniform draws */
    double mean, max; /* NAN if there are none */
} pfsa_length_gap;

/* Fills gaps[0..count), whose lengths are given. No row depends on the others. */
PFSA_MUST_USE pfsa_status pfsa_compare_lengths(pfsa_arena *arena, const pfsa_fsa *fsa,
                                               const pfsa_model *model, size_t n_samples,
                                               int64_t seed, pfsa_length_gap *gaps, size_t count,
                                               pfsa_error *err);

#endif
