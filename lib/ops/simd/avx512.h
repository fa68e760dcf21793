/* The primitives of portable.h, for AVX-512. Include the intrinsics first, real or emulated. */
#ifndef PFSA_OPS_SIMD_AVX512_H
#define PFSA_OPS_SIMD_AVX512_H

#define LANES 16
#define REGISTERS 32

#include "ops/simd/types.h"

typedef uint16_t mask;

INLINE vec splat(float x) {
    return _mm512_set1_ps(x);
}

INLINE vec load_few(const float *from, size_t n) {
    return _mm512_maskz_loadu_ps((mask)((1u << n) - 1), from);
}

INLINE void store_few(float *to, size_t n, vec x) {
    _mm512_mask_storeu_ps(to, (mask)((1u << n) - 1), x);
}

INLINE vec madd(vec a, vec b, vec c) {
    return _mm512_fmadd_ps(a, b, c);
}

INLINE mask less(vec a, vec b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

INLINE mask at_least(ivec a, ivec b) {
    return _mm512_cmpge_epu32_mask((__m512i)a, (__m512i)b);
}

INLINE vec choose(mask m, vec yes, vec no) {
    return _mm512_mask_mov_ps(no, m, yes);
}

INLINE vec keep(mask m, vec x) {
    return _mm512_maskz_mov_ps(m, x);
}

INLINE vec larger(vec a, vec b) {
    return _mm512_max_ps(a, b);
}

INLINE vec smaller(vec a, vec b) {
    return _mm512_min_ps(a, b);
}

/* The divider is no wider than for AVX2, so these take an estimate and a step of Newton's method.
 */
INLINE vec reciprocal(vec x) {
    vec y = _mm512_rcp14_ps(x);
    return madd(y, madd(-x, y, splat(1)), y);
}

INLINE vec root(vec x) {
    vec y = _mm512_rsqrt14_ps(larger(splat(1e-36f), x)), estimate = x * y;
    return madd(madd(-estimate, estimate, x), y * 0.5f, estimate);
}

INLINE float sum_lanes(vec x) {
    x += _mm512_shuffle_f32x4(x, x, 0x4e);
    x += _mm512_shuffle_f32x4(x, x, 0xb1);
    x += _mm512_shuffle_ps(x, x, 0x4e);
    return x[0] + x[1];
}

INLINE float max_lanes(vec x) {
    x = larger(x, _mm512_shuffle_f32x4(x, x, 0x4e));
    x = larger(x, _mm512_shuffle_f32x4(x, x, 0xb1));
    x = larger(x, _mm512_shuffle_ps(x, x, 0x4e));
    return x[0] > x[1] ? x[0] : x[1];
}

/* Loads that insert do half of the shuffling, and never straddle cache lines. */
INLINE void load_columns(vec columns[4], const float *const rows[LANES], size_t at) {
    vec x[4];
    UNROLL for (int i = 0; i < 4; i++) {
        x[i] = _mm512_castps128_ps512(_mm_loadu_ps(rows[i] + at));
        x[i] = _mm512_insertf32x4(x[i], _mm_loadu_ps(rows[i + 4] + at), 1);
        x[i] = _mm512_insertf32x4(x[i], _mm_loadu_ps(rows[i + 8] + at), 2);
        x[i] = _mm512_insertf32x4(x[i], _mm_loadu_ps(rows[i + 12] + at), 3);
    }
    vec a = _mm512_unpacklo_ps(x[0], x[1]), b = _mm512_unpacklo_ps(x[2], x[3]);
    vec c = _mm512_unpackhi_ps(x[0], x[1]), d = _mm512_unpackhi_ps(x[2], x[3]);
    columns[0] = _mm512_shuffle_ps(a, b, 0x44);
    columns[1] = _mm512_shuffle_ps(a, b, 0xee);
    columns[2] = _mm512_shuffle_ps(c, d, 0x44);
    columns[3] = _mm512_shuffle_ps(c, d, 0xee);
}

#endif
