/* Convolving sequences of numbers that are 0 or more. Neither method makes a zero positive. */
#ifndef PFSA_LINALG_CONVOLVE_H
#define PFSA_LINALG_CONVOLVE_H

#include "base/arena.h"

/* The transform first rounds each input down, by less than this times the greatest of its sequence.
 */
#define PFSA_TRANSFORM_GRAIN 0x1p-78
#define PFSA_MAX_TRANSFORM_SIZE ((size_t)1 << 27)

/* out[t - first] = the sum over i of a[i] * b[t - i], for `count` values of t from `first`.
 * Those must lie below n_a + n_b - 1, and `out` must begin zeroed. */
typedef struct pfsa_convolution {
    const double *a, *b;
    size_t n_a, n_b, first, count;
    double *out;
} pfsa_convolution;

/* The multiplications of the direct method, at most. */
double pfsa_convolution_cost(const pfsa_convolution *work);

/* The scratch bytes of the transform if it is the faster method, and else 0. */
size_t pfsa_convolution_transform_bytes(const pfsa_convolution *work);

/* Each result is accurate relative to itself. */
PFSA_MUST_USE pfsa_status pfsa_convolve_direct(pfsa_arena *arena, const pfsa_convolution *work,
                                               pfsa_error *err);

/* O(n log n), in integers: exact for the rounded inputs, so that unlike a Fourier transform in
 * doubles it leaves no noise where results are small. The greatest input must be normal. */
PFSA_MUST_USE pfsa_status pfsa_convolve_transform(pfsa_arena *arena, const pfsa_convolution *work,
                                                  pfsa_error *err);

#endif
