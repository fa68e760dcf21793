/* Bins in a trial. A probability is mantissa * 2^exponent, so that none underflows, and cdraw goes
 * on from the very numbers that binpush had. Those of an unreachable state are 0.
 *
 *   bins           map
 *     order        int                      N
 *     log_prob     <f8 [N + 1]              for one string: log P(count = n), then log P(count >=
 * N) exact        map                      from each state, P(count = n) for n below N: mantissa
 * <f8 [N, states] exponent   <i8 [N, states] tail         map                      likewise P(count
 * >= n), for n up to N: [N + 1, states] */
#ifndef PFSA_IO_BINS_H
#define PFSA_IO_BINS_H

#include "io/field.h"
#include "sample/bins.h"

/* No record could hold more, even of one state. */
#define PFSA_MAX_ORDER 50000000

/* Computes the bins as far as `order`, and sets `bins`. Fails with PFSA_ELIMIT, before any work, if
 * they would not fit a record. */
PFSA_MUST_USE pfsa_status pfsa_trial_set_bins(pfsa_arena *arena, pfsa_value *trial,
                                              const pfsa_bins *bins, size_t order, pfsa_error *err);

/* Reads `bins`, and checks each against the automaton and the event. */
PFSA_MUST_USE pfsa_status pfsa_trial_get_bins(pfsa_arena *arena, const pfsa_value *trial,
                                              const pfsa_event *event, const pfsa_limits *limits,
                                              const pfsa_bins **bins, pfsa_error *err);

#endif
