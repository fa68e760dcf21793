/* The primitives of portable.h, for AVX2 with FMA. */
#ifndef PFSA_OPS_SIMD_AVX2_H
#define PFSA_OPS_SIMD_AVX2_H

#define LANES 8
#define REGISTERS 16

#include <immintrin.h>

#include "ops/simd/types.h"

typedef ivec mask;

INLINE vec splat(float x) {
    return _mm256_set1_ps(x);
}

INLINE __m256i first_lanes(size_t n) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)n), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

INLINE vec load_few(const float *from, size_t n) {
    return _mm256_maskload_ps(from, first_lanes(n));
}

INLINE void store_few(float *to, size_t n, vec x) {
    _mm256_maskstore_ps(to, first_lanes(n), x);
}

INLINE vec madd(vec a, vec b, vec c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE mask less(vec a, vec b) {
    return (mask)(a < b);
}

INLINE mask at_least(ivec a, ivec b) {
    return (mask)(a >= b);
}

INLINE vec choose(mask m, vec yes, vec no) {
    return _mm256_blendv_ps(no, yes, (vec)m);
}

INLINE vec keep(mask m, vec x) {
    return (vec)(m & (ivec)x);
}

INLINE vec larger(vec a, vec b) {
    return _mm256_max_ps(a, b);
}

INLINE vec smaller(vec a, vec b) {
    return _mm256_min_ps(a, b);
}

INLINE vec reciprocal(vec x) {
    return 1 / x;
}

INLINE vec root(vec x) {
    return _mm256_sqrt_ps(x);
}

INLINE float sum_lanes(vec x) {
    x += _mm256_permute2f128_ps(x, x, 1);
    x += _mm256_shuffle_ps(x, x, 0x4e);
    return x[0] + x[1];
}

INLINE float max_lanes(vec x) {
    x = larger(x, _mm256_permute2f128_ps(x, x, 1));
    x = larger(x, _mm256_shuffle_ps(x, x, 0x4e));
    return x[0] > x[1] ? x[0] : x[1];
}

INLINE void load_columns(vec columns[4], const float *const rows[LANES], size_t at) {
    vec x[4];
    UNROLL for (int i = 0; i < 4; i++) {
        x[i] = _mm256_castps128_ps256(_mm_loadu_ps(rows[i] + at));
        x[i] = _mm256_insertf128_ps(x[i], _mm_loadu_ps(rows[i + 4] + at), 1);
    }
    vec a = _mm256_unpacklo_ps(x[0], x[1]), b = _mm256_unpacklo_ps(x[2], x[3]);
    vec c = _mm256_unpackhi_ps(x[0], x[1]), d = _mm256_unpackhi_ps(x[2], x[3]);
    columns[0] = _mm256_shuffle_ps(a, b, 0x44);
    columns[1] = _mm256_shuffle_ps(a, b, 0xee);
    columns[2] = _mm256_shuffle_ps(c, d, 0x44);
    columns[3] = _mm256_shuffle_ps(c, d, 0xee);
}

#endif
