/* Bins: the law of an event's count in one string. pfsa-method(7) has the formulas and costs. */
#ifndef PFSA_BINS_H
#define PFSA_BINS_H

#include "pfsa/event.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What guards memory. Work that would pass a limit fails with PFSA_ELIMIT before it allocates.
 * A field of 0 takes its default, and a NULL pointer to limits takes both. */
typedef struct pfsa_limits {
    size_t max_symbols; /* in one corpus; 100,000,000 */
    size_t max_bytes;   /* for the bins, and again for the tables of one sampler; 4 GiB */
} pfsa_limits;

/* The probabilities, from each state, of each count and of that count or more. They are computed as
 * far as they are needed and then kept, under a lock, so threads and samplers may share them. No
 * result depends on what was asked before. None underflows, and a zero is exact. */
typedef struct pfsa_bins pfsa_bins;

/* Borrows the event, and copies the limits, which also hold for samplers made from these bins. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_bins_new(pfsa_arena *arena, const pfsa_event *event,
                                                 const pfsa_limits *limits, const pfsa_bins **bins,
                                                 pfsa_error *err);

/* Writes log P(count = n) to log_probs[n] for each n below `order`, and log P(count >= order) to
 * log_probs[order], for one string. One factorisation at the first use, then two solves a bin. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_bins_log_probs(const pfsa_bins *bins, size_t order,
                                                       double *log_probs, pfsa_error *err);

/* The same for what follows one state. All are -inf for an unreachable state. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_bins_state_log_probs(const pfsa_bins *bins, size_t state,
                                                             size_t order, double *log_probs,
                                                             pfsa_error *err);

#ifdef __cplusplus
}
#endif
#endif
