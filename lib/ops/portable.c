/* The kernels for any CPU. */
#include "ops/simd/portable.h"

#include "ops/simd/kernels.h"

void pfsa_ops_use_portable(pfsa_ops *ops) {
    use_kernels(ops);
    /* OpenBLAS has products that are tuned for this CPU, whatever it is. Ours do without it. */
    pfsa_host *host = ops->context;
    (void)pfsa_blas_open(&host->blas);
}
