/* The kernels for AVX2 with FMA. */
#include "ops/backends.h"

#ifdef __AVX2__
#include "ops/simd/avx2.h"
#else
#include "ops/simd/portable.h" /* never chosen on such a CPU */
#endif

#include "ops/simd/kernels.h"

void pfsa_ops_use_avx2(pfsa_ops *ops) {
    use_kernels(ops);
}
