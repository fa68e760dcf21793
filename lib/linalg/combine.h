/* The one vector kernel behind dense elimination, the recurrence of bins and short convolutions. */
#ifndef PFSA_LINALG_COMBINE_H
#define PFSA_LINALG_COMBINE_H

#include <stddef.h>

/* out[i] += weights[k] * rows[k * stride + i] for i in 0..n-1, and k in 0..n_rows-1 in that order.
 * Nothing is fused or reordered, so every instruction set gives the same bits. `out` must not
 * overlap what is read. */
void pfsa_combine_rows(double *out, size_t n, const double *weights, const double *rows,
                       size_t n_rows, ptrdiff_t stride);

#endif
