/* The AVX-512 kernels for any CPU: the very same source, on SIMDe's intrinsics. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include <string.h>

#include "backend.h"

/* Older releases of SIMDe lack what follows. The kernels' masks are always some first lanes. */
static simde__m512 masked_load(uint16_t lanes, const float *from) {
    simde__m512 x = simde_mm512_setzero_ps();
    memcpy(&x, from, __builtin_popcount(lanes) * sizeof *from);
    return x;
}

static void masked_store(float *to, uint16_t lanes, simde__m512 x) {
    memcpy(to, &x, __builtin_popcount(lanes) * sizeof *to);
}

/* Estimates with the error of the real ones. */
static simde__m512 estimate_reciprocal(simde__m512 x) {
    return simde_mm512_div_ps(simde_mm512_set1_ps(1 - 0x1p-14f), x);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the intrinsics' own names
#undef _mm512_maskz_loadu_ps
#undef _mm512_mask_storeu_ps
#undef _mm512_rcp14_ps
#undef _mm512_rsqrt14_ps
#undef _mm512_shuffle_f32x4
#define _mm512_maskz_loadu_ps masked_load
#define _mm512_mask_storeu_ps masked_store
#define _mm512_rcp14_ps estimate_reciprocal
#define _mm512_rsqrt14_ps(x) estimate_reciprocal(simde_mm512_sqrt_ps(x))
#define _mm512_shuffle_f32x4 simde_mm512_shuffle_f32x4
// NOLINTEND(bugprone-reserved-identifier)

/* Unrolled, emulated vectors would take minutes to compile. */
#define PLAIN_LOOPS
#include "ops/simd/avx512.h"

#include "ops/simd/kernels.h"

void test_use_emulated_avx512(pfsa_ops *ops) {
    use_kernels(ops);
    ops->name = "emulated avx512";
}
