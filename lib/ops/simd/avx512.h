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

INLINE vec root(vec x) {
    return _mm512_sqrt_ps(x);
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

/* Transposes each 4 by 4 square, then the 4 by 4 arrangement of the squares. */
INLINE void transpose(vec x[LANES]) {
    vec y[LANES];
    UNROLL for (int i = 0; i < LANES; i += 4) {
        vec a = _mm512_unpacklo_ps(x[i], x[i + 1]), b = _mm512_unpacklo_ps(x[i + 2], x[i + 3]);
        vec c = _mm512_unpackhi_ps(x[i], x[i + 1]), d = _mm512_unpackhi_ps(x[i + 2], x[i + 3]);
        y[i] = _mm512_shuffle_ps(a, b, 0x44);
        y[i + 1] = _mm512_shuffle_ps(a, b, 0xee);
        y[i + 2] = _mm512_shuffle_ps(c, d, 0x44);
        y[i + 3] = _mm512_shuffle_ps(c, d, 0xee);
    }
    UNROLL for (int i = 0; i < 4; i++) {
        vec a = _mm512_shuffle_f32x4(y[i], y[i + 4], 0x88);
        vec b = _mm512_shuffle_f32x4(y[i + 8], y[i + 12], 0x88);
        vec c = _mm512_shuffle_f32x4(y[i], y[i + 4], 0xdd);
        vec d = _mm512_shuffle_f32x4(y[i + 8], y[i + 12], 0xdd);
        x[i] = _mm512_shuffle_f32x4(a, b, 0x88);
        x[i + 4] = _mm512_shuffle_f32x4(c, d, 0x88);
        x[i + 8] = _mm512_shuffle_f32x4(a, b, 0xdd);
        x[i + 12] = _mm512_shuffle_f32x4(c, d, 0xdd);
    }
}

#endif
