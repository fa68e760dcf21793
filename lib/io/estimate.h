/* The `estimate` record, which causal-agg writes: one for each learner, event, corpus size, rule,
 * level and set of tags, sorted by those. It is a flat map whose keys are the columns of the table
 * `estimates`. Nil is NA, and a mean may be infinite.
 *
 *   type                  "estimate"
 *   tags                  map of texts; absent if there are none
 *   learner               text; nil in a row that only counts trials skipped before training
 *   event                 text, such as "state:odd", or "state:*" for pooled events; nil likewise
 *   measure               text: the part that was read; the event, unless another was asked for
 *   strings               integer: the corpus size; nil likewise
 *   rule                  text, such as "exactly" or "in-strings,times=3"; nil likewise
 *   level                 integer; nil likewise
 *   mu_int, se_int        numbers: the interventional mean, and its standard error
 *   mu_obs, se_obs        numbers: the same for observational trials in the level's bin
 *   n_int, n_obs          integers: the values in each arm
 *   obs_level             number: the mean count in the bin
 *   delta, se_delta       numbers: mu_int - mu_obs
 *   delta_lo, delta_hi    numbers: its 95% interval
 *   mu_rw, se_rw          numbers: the interventional mean, weighted by propensity
 *   delta_rw, se_delta_rw numbers: mu_int - mu_rw
 *   ess                   number: the effective sample size of those weights
 *   clusters, skipped     integers: clusters in either arm, and skipped trials of this level
 *   clusters_int, clusters_obs integers: clusters in each arm
 *   skipped_obs           integer: skipped observational trials of this learner, size and tags
 *   symbols_int, symbols_obs   numbers: the mean corpus lengths
 *   capped                integer: runs that reached their last epoch
 *   diff, se_diff         numbers: the paired difference from the learner `versus`
 *   diff_lo, diff_hi      numbers: its 95% interval
 *   versus                text, or nil
 *   cluster               text: what the errors are clustered by
 */
#ifndef PFSA_IO_ESTIMATE_H
#define PFSA_IO_ESTIMATE_H

#include "io/value.h"
#include "measure/estimate.h"

/* The record. Borrows the estimate's texts. */
pfsa_value pfsa_value_estimate(pfsa_arena *arena, const pfsa_estimate *estimate);

/* Reads and checks what a study needs of a measured or skipped trial. Borrows from it. */
PFSA_MUST_USE pfsa_status pfsa_trial_get_outcome(pfsa_arena *arena, const pfsa_value *trial,
                                                 pfsa_outcome *outcome, pfsa_error *err);

#endif
