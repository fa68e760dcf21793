/* The vector primitives that the kernels are written in, for any CPU: the compiler maps these
 * 128-bit vectors to SSE2, NEON or whatever it has. avx2.h and avx512.h define the same names.
 * Arithmetic, shifts and casts are the compiler's own operators on vectors. */
#ifndef PFSA_OPS_SIMD_PORTABLE_H
#define PFSA_OPS_SIMD_PORTABLE_H

#define LANES 4
#define REGISTERS 16

#include <math.h>
#include <string.h>

#include "ops/simd/types.h"

/* Which lanes met a condition. Masks combine with &. */
typedef ivec mask;

INLINE vec splat(float x) {
    return (vec){x, x, x, x};
}

/* The first n < LANES floats; the other lanes are 0, and their memory is not touched. */
INLINE vec load_few(const float *from, size_t n) {
    return (vec){from[0], n > 1 ? from[1] : 0, n > 2 ? from[2] : 0, 0};
}

INLINE void store_few(float *to, size_t n, vec x) {
    to[0] = x[0];
    if (n > 1)
        to[1] = x[1];
    if (n > 2)
        to[2] = x[2];
}

/* a * b + c */
INLINE vec madd(vec a, vec b, vec c) {
    return a * b + c;
}

INLINE mask less(vec a, vec b) {
    return (mask)(a < b);
}

INLINE mask at_least(ivec a, ivec b) {
    return (mask)(a >= b);
}

INLINE vec choose(mask m, vec yes, vec no) {
    return (vec)((m & (ivec)yes) | (~m & (ivec)no));
}

/* x in the mask's lanes, and 0 in the others. */
INLINE vec keep(mask m, vec x) {
    return (vec)(m & (ivec)x);
}

/* Both give b if either is NaN. */
INLINE vec larger(vec a, vec b) {
    return choose(less(b, a), a, b);
}

INLINE vec smaller(vec a, vec b) {
    return choose(less(a, b), a, b);
}

/* These two may be off by a few units in the last place, and roots below 1e-18 by more. */
INLINE vec reciprocal(vec x) {
    return 1 / x;
}

INLINE vec root(vec x) {
    return (vec){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}

INLINE float sum_lanes(vec x) {
    return (x[0] + x[2]) + (x[1] + x[3]);
}

INLINE float max_lanes(vec x) {
    vec pairs = larger(x, (vec){x[2], x[3], x[0], x[1]});
    return pairs[0] > pairs[1] ? pairs[0] : pairs[1];
}

/* Lane i of columns[k] is rows[i][at + k], for four columns. */
INLINE void load_columns(vec columns[4], const float *const rows[LANES], size_t at) {
    vec x[4];
    UNROLL for (int i = 0; i < 4; i++) memcpy(&x[i], rows[i] + at, sizeof x[i]);
    UNROLL for (int k = 0; k < 4; k++) columns[k] = (vec){x[0][k], x[1][k], x[2][k], x[3][k]};
}

#endif
