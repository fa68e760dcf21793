/* The binning semiring, and Lehmann's algorithm over it: the plain reference for pfsa/bins.h, which
 * is far faster and keeps more digits. pfsa-method(7) has the formulas.
 *
 * An element of order N is an array of N + 1 doubles: the weights of the counts 0..N-1, then that
 * of N or more. Results go to arrays of the caller's, which may not overlap an argument. */
#ifndef PFSA_SEMIRING_H
#define PFSA_SEMIRING_H

#include "pfsa/event.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a bin holds: a weight, or its natural logarithm. */
typedef enum pfsa_semiring_base {
    PFSA_SEMIRING_REAL = 0,
    PFSA_SEMIRING_LOG = 1
} pfsa_semiring_base;

typedef struct pfsa_semiring pfsa_semiring;

/* Fails with PFSA_EUSAGE unless the order is in 1..1,000,000. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_semiring_new(pfsa_arena *arena, pfsa_semiring_base base,
                                                     size_t order, const pfsa_semiring **ring,
                                                     pfsa_error *err);

/* The element with a plain weight >= 0 in the bin of `count`. A weight of 0 gives the semiring's
 * zero, and a weight of 1 with a count of 0 gives its one. */
PFSA_API void pfsa_semiring_lift(const pfsa_semiring *ring, double weight, size_t count,
                                 double *out);

/* Bin by bin. This result alone may be one of its arguments. O(N). */
PFSA_API void pfsa_semiring_sum(const pfsa_semiring *ring, const double *a, const double *b,
                                double *out);

/* Counts add, and weights multiply. O(N^2). */
PFSA_API void pfsa_semiring_product(const pfsa_semiring *ring, const double *a, const double *b,
                                    double *out);

/* 1 + a + a^2 + ... O(N^2). Fails with PFSA_EDATA if the weights of `a` sum to 1 or more. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_semiring_star(const pfsa_semiring *ring, const double *a,
                                                      double *out, pfsa_error *err);

/* Replaces an n by n matrix of elements, row by row, with its star (Lehmann, 1977). O(n^3 N^2).
 * Fails with PFSA_ENOMEM, or with PFSA_EDATA if the star diverges; the matrix is then spoilt. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_semiring_closure(const pfsa_semiring *ring, double *matrix,
                                                         size_t n, pfsa_error *err);

/* The law of an event's count, by that closure. `of_string` gets the element for a whole string.
 * `of_states`, unless it is NULL, gets one for what follows each state: zero for an unreachable
 * one. Takes memory for states^2 elements, and fails with PFSA_ELIMIT if that is above 4 GiB. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_semiring_bins(const pfsa_semiring *ring,
                                                      const pfsa_event *event, double *of_string,
                                                      double *of_states, pfsa_error *err);

#ifdef __cplusplus
}
#endif
#endif
