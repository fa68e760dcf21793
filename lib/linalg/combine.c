#include "linalg/combine.h"

typedef double lanes __attribute__((vector_size(32), aligned(8), may_alias));
#define LANES (sizeof(lanes) / sizeof(double))
#define WIDEST 8
#define INLINE static inline __attribute__((always_inline))

/* `width` vectors of the output, which stay in registers while all the rows go by. */
INLINE void combine_block(double *out, size_t width, const double *weights, const double *rows,
                          size_t n_rows, ptrdiff_t stride) {
    lanes sum[WIDEST];
#pragma GCC unroll 8
    for (size_t v = 0; v < width; v++)
        sum[v] = ((const lanes *)out)[v];
    for (size_t k = 0; k < n_rows; k++) {
        const lanes *row = (const lanes *)(rows + (ptrdiff_t)k * stride);
#pragma GCC unroll 8
        for (size_t v = 0; v < width; v++)
            sum[v] += weights[k] * row[v];
    }
#pragma GCC unroll 8
    for (size_t v = 0; v < width; v++)
        ((lanes *)out)[v] = sum[v];
}

INLINE void combine(double *out, size_t n, const double *weights, const double *rows, size_t n_rows,
                    ptrdiff_t stride) {
    size_t i = 0;
    for (; i + WIDEST * LANES <= n; i += WIDEST * LANES)
        combine_block(out + i, WIDEST, weights, rows + i, n_rows, stride);
    for (; i + 4 * LANES <= n; i += 4 * LANES)
        combine_block(out + i, 4, weights, rows + i, n_rows, stride);
    for (; i + LANES <= n; i += LANES)
        combine_block(out + i, 1, weights, rows + i, n_rows, stride);
    for (; i < n; i++) {
        double sum = out[i];
        for (size_t k = 0; k < n_rows; k++)
            sum += weights[k] * (rows + i)[(ptrdiff_t)k * stride];
        out[i] = sum;
    }
}

#ifdef __x86_64__
__attribute__((target("avx"))) static void combine_avx(double *out, size_t n, const double *weights,
                                                       const double *rows, size_t n_rows,
                                                       ptrdiff_t stride) {
    combine(out, n, weights, rows, n_rows, stride);
}
#endif

void pfsa_combine_rows(double *out, size_t n, const double *weights, const double *rows,
                       size_t n_rows, ptrdiff_t stride) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) {
        combine_avx(out, n, weights, rows, n_rows, stride);
        return;
    }
#endif
    combine(out, n, weights, rows, n_rows, stride);
}
