/* The kernels for AVX-512. */
#include "ops/backends.h"

#ifdef __AVX512F__
#include <immintrin.h>

#include "ops/simd/avx512.h"
#else
#include "ops/simd/portable.h" /* never chosen on such a CPU */
#endif

#include "ops/simd/kernels.h"

void pfsa_ops_use_avx512(pfsa_ops *ops) {
    use_kernels(ops);
}
