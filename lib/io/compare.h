/* A model against its automaton, and the tables `divergence` and `by-length`.
 *
 * divergence.learner          text: as in `model`, with lmscore's --prune
 * divergence.divergence, se   floats: E_P[max(P, Q) / min(P, Q)], which may be infinite, and the
 *                             standard error of its drawn part, which is then nil
 * divergence.enumerated_mass  float: the share of P that was summed and not drawn
 * divergence.kl, se_kl        floats: E_P[log(P / Q)], likewise
 * divergence.elbo_gap         float, for bivae: E_P[log P - ELBO]; else nil
 *
 * by_length.learner           text, as above
 * by_length.length            list of integers; the other lists are as long
 * by_length.strings           list of integers: how many strings were compared
 * by_length.mean_abs_log_ratio, max_abs_log_ratio   lists of floats; nil where there were none */
#ifndef PFSA_IO_COMPARE_H
#define PFSA_IO_COMPARE_H

#include "io/field.h"
#include "measure/compare.h"

/* Each borrows `learner`. */
void pfsa_trial_set_divergence(pfsa_arena *arena, pfsa_value *trial, const char *learner,
                               const pfsa_divergence *divergence);
void pfsa_trial_set_by_length(pfsa_arena *arena, pfsa_value *trial, const char *learner,
                              const pfsa_length_gap *gaps, size_t count);

#endif
