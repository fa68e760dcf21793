/* Matrix products. The right operand is cut into blocks that fit the L1 cache, and each is packed
 * just before its use, so weights keep PyTorch's layout and no packed copy crowds the L2 cache. */
#ifndef PFSA_OPS_SIMD_PRODUCT_H
#define PFSA_OPS_SIMD_PRODUCT_H

#include "ops/simd/tile.h"

/* The widest panel whose tiles have the best ratio of arithmetic to loads. */
#define BEST_VECTORS (REGISTERS == 32 ? 5 : 3)
/* Up to this many rows, packing costs more than it saves. */
#define FEW_ROWS 3

/* c[rows, columns] = start + a b. The fields are a panel's, but b is any matrix. */
typedef struct product {
    panel whole;
    size_t b_row;
    bool b_transposed; /* b is stored as [columns, depth] */
} product;

/* to[rows, columns padded with zeros to whole vectors] = from[rows, columns]. */
static void pack(float *to, const float *from, size_t stride, size_t rows, size_t columns) {
    for (size_t r = 0; r < rows; r++, from += stride)
        for (size_t i = 0; i < columns; i += LANES, to += LANES)
            store(to, load_up_to(from + i, columns - i));
}

/* Transposes up to LANES rows of up to LANES floats. Writes `written` floats of each new row. */
INLINE void transpose_square(float *to, size_t to_stride, size_t written, const float *from,
                             size_t stride, size_t rows, size_t columns) {
    vec x[LANES];
    UNROLL for (size_t i = 0; i < LANES; i++) {
        x[i] = i < rows ? load_up_to(from + i * stride, columns) : ZERO;
    }
    transpose(x);
    UNROLL for (size_t i = 0; i < LANES; i++) {
        if (i < columns)
            store_up_to(to + i * to_stride, written, x[i]);
    }
}

/* to[columns, rows] = from[rows, columns]'. With `padded`, new rows end in zeros, as for pack. */
static void transpose_matrix(float *to, size_t to_stride, bool padded, const float *from,
                             size_t stride, size_t rows, size_t columns) {
    for (size_t r = 0; r < rows; r += LANES)
        for (size_t i = 0; i < columns; i += LANES) {
            float *target = to + i * to_stride + r;
            const float *source = from + r * stride + i;
            if (r + LANES <= rows && i + LANES <= columns)
                transpose_square(target, to_stride, LANES, source, stride, LANES, LANES);
            else
                transpose_square(target, to_stride, padded ? LANES : rows - r, source, stride,
                                 rows - r, columns - i);
        }
}

/* Where part number `index` begins, when `total` is cut into `parts` of nearly equal size. */
INLINE size_t cut(size_t total, size_t parts, size_t index) {
    return total * index / parts;
}

/* How b is cut: into panels of columns, and each panel into layers of depth. */
typedef struct blocking {
    size_t vectors, panels, layers;
} blocking;

INLINE blocking plan_blocks(size_t columns, size_t depth, size_t max_vectors) {
    blocking plan = {.vectors = count_vectors(columns)};
    plan.panels = (plan.vectors + max_vectors - 1) / max_vectors;
    size_t widest = (plan.vectors + plan.panels - 1) / plan.panels;
    size_t max_depth = PFSA_BLOCK_FLOATS / (widest * LANES);
    plan.layers = depth ? (depth + max_depth - 1) / max_depth : 1;
    return plan;
}

/* One block of b: its place in b, and in a packed copy of all blocks. */
typedef struct block {
    size_t column, columns, k, depth, packed_at;
} block;

INLINE block find_block(const panel *whole, blocking plan, size_t index, size_t layer) {
    size_t column = cut(plan.vectors, plan.panels, index) * LANES;
    size_t end = cut(plan.vectors, plan.panels, index + 1) * LANES;
    size_t k = cut(whole->depth, plan.layers, layer);
    return (block){.column = column,
                   .columns = least(end, whole->columns) - column,
                   .k = k,
                   .depth = cut(whole->depth, plan.layers, layer + 1) - k,
                   .packed_at = column * whole->depth + k * (end - column)};
}

static void pack_block(float *to, const product *p, block at) {
    if (p->b_transposed)
        transpose_matrix(to, count_vectors(at.columns) * LANES, true,
                         p->whole.b + at.column * p->b_row + at.k, p->b_row, at.columns, at.depth);
    else
        pack(to, p->whole.b + at.k * p->b_row + at.column, p->b_row, at.depth, at.columns);
}

/* Adds one block's share to c. The first share of each column sets it, from whole->start. */
INLINE void multiply_block(const panel *whole, block at, const float *packed, bool first) {
    panel p = *whole;
    p.columns = at.columns;
    p.depth = at.depth;
    p.a += at.k * p.a_depth;
    p.b = packed;
    p.c += at.column;
    if (!first) {
        p.start = p.c;
        p.start_row = p.c_row;
    } else if (p.start) {
        p.start += at.column;
    }
    multiply_panel(&p);
}

/* A product with a transposed b and a contiguous a, as dot products. */
static void multiply_unpacked(const product *q) {
    const panel *p = &q->whole;
    for (size_t j = 0; j < p->columns; j++)
        for (size_t i = 0; i < p->rows; i++) {
            const float *a = p->a + i * p->a_row, *b = p->b + j * q->b_row;
            vec sum = ZERO;
            for (size_t k = 0; k < p->depth; k += LANES)
                sum = madd(load_up_to(a + k, p->depth - k), load_up_to(b + k, p->depth - k), sum);
            p->c[i * p->c_row + j] =
                sum_lanes(sum) + (p->start ? p->start[i * p->start_row + j] : 0);
        }
}

static void multiply_with_blas(const pfsa_blas *blas, const product *q) {
    const panel *p = &q->whole;
    for (size_t i = 0; p->start && p->start != p->c && i < p->rows; i++)
        copy_row(p->c + i * p->c_row, p->start + i * p->start_row, p->columns);
    bool plain = p->a_depth == 1 && p->a_row >= p->depth;
    blas->sgemm(PFSA_BLAS_ROW_MAJOR, plain ? PFSA_BLAS_AS_IS : PFSA_BLAS_TRANSPOSED,
                q->b_transposed ? PFSA_BLAS_TRANSPOSED : PFSA_BLAS_AS_IS, (int)p->rows,
                (int)p->columns, (int)p->depth, 1, p->a, (int)(plain ? p->a_row : p->a_depth), p->b,
                (int)q->b_row, p->start ? 1 : 0, p->c, (int)p->c_row);
}

static void multiply(pfsa_ops *ops, const product *p) {
    pfsa_host *host = ops->context;
    if (p->b_transposed && p->whole.rows <= FEW_ROWS) {
        multiply_unpacked(p);
        return;
    }
    if (host->blas.sgemm && p->whole.rows && p->whole.depth) {
        multiply_with_blas(&host->blas, p);
        return;
    }
    blocking plan = plan_blocks(p->whole.columns, p->whole.depth, BEST_VECTORS);
    for (size_t index = 0; index < plan.panels; index++)
        for (size_t layer = 0; layer < plan.layers; layer++) {
            block at = find_block(&p->whole, plan, index, layer);
            pack_block(host->block, p, at);
            multiply_block(&p->whole, at, host->block, layer == 0);
        }
}

/* y[rows, out] = x[rows, in] weight[out, in]'. */
INLINE product forward_product(size_t rows, size_t in, size_t out, const float *x,
                               const float *weight, float *y) {
    panel whole = {rows, out, in, .a = x, .a_row = in, .a_depth = 1, weight, .c = y, .c_row = out};
    return (product){whole, .b_row = in, .b_transposed = true};
}

/* dx[rows, in] = dy[rows, out] weight[out, in]. */
INLINE product input_product(size_t rows, size_t in, size_t out, const float *dy,
                             const float *weight, float *dx) {
    panel whole = {rows,         in,     out,     .a = dy,    .a_row = out,
                   .a_depth = 1, weight, .c = dx, .c_row = in};
    return (product){whole, .b_row = in};
}

/* dweight[out, in] = dy[rows, out]' x[rows, in]. */
INLINE product weight_product(size_t rows, size_t in, size_t out, const float *dy, const float *x,
                              float *dweight) {
    panel whole = {out, in,           rows,       .a = dy, .a_row = 1, .a_depth = out,
                   x,   .c = dweight, .c_row = in};
    return (product){whole, .b_row = in};
}

#endif
