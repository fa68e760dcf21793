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
    bool b_transposed; /* b is stored as [columns, depth] */
} product;

/* Where the vector that covers column i begins, in a row that ends with an overlapping one. */
INLINE size_t overlapped(size_t i, size_t columns) {
    return columns < LANES ? 0 : least(i, columns - LANES);
}

/* Packs from[rows, columns] for a panel. */
static void pack(float *to, const float *from, size_t stride, size_t rows, size_t columns) {
    for (size_t r = 0; r < rows; r++, from += stride)
        for (size_t i = 0; i < columns; i += LANES, to += LANES)
            store(to, load_up_to(from + overlapped(i, columns), columns));
}

/* Writes `count` floats of each column of up to LANES rows, as a row of `to`. */
INLINE void transpose_strip(float *to, size_t to_stride, size_t count,
                            const float *const rows[LANES], size_t columns) {
    size_t i = 0;
    for (vec x[4]; i + 4 <= columns; i += 4) {
        load_columns(x, rows, i);
        UNROLL for (size_t k = 0; k < 4; k++) store_up_to(to + (i + k) * to_stride, count, x[k]);
    }
    for (; i < columns; i++)
        for (size_t r = 0; r < count; r++)
            to[i * to_stride + r] = rows[r][i];
}

/* to[columns, rows] = from[rows, columns]', either plain or packed for a panel. */
static void transpose_matrix(float *to, size_t to_stride, bool packed, const float *from,
                             size_t stride, size_t rows, size_t columns) {
    for (size_t r = 0; r < rows; r += LANES) {
        const float *strip[LANES];
        size_t first = overlapped(r, rows);
        UNROLL for (size_t i = 0; i < LANES; i++) strip[i] =
            from + least(first + i, rows - 1) * stride;
        if (packed || rows >= LANES)
            transpose_strip(to + (packed ? r : first), to_stride, LANES, strip, columns);
        else
            transpose_strip(to, to_stride, rows, strip, columns);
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
                         p->whole.b + at.column * p->whole.b_row + at.k, p->whole.b_row, at.columns,
                         at.depth);
    else
        pack(to, p->whole.b + at.k * p->whole.b_row + at.column, p->whole.b_row, at.depth,
             at.columns);
}

/* Adds one block's share to c, from its packed copy or for NULL from b itself. The first share of
 * each column sets it, from whole->start. */
INLINE void multiply_block(const panel *whole, block at, const float *packed, bool first) {
    panel p = *whole;
    p.columns = at.columns;
    p.depth = at.depth;
    p.a += at.k * p.a_depth;
    p.b = packed ? packed : p.b + at.k * p.b_row + at.column;
    p.b_row = packed ? count_vectors(at.columns) * LANES : p.b_row;
    p.packed = packed;
    p.c += at.column;
    if (!first) {
        p.start = p.c;
        p.start_row = p.c_row;
    } else if (p.start) {
        p.start += at.column;
    }
    multiply_panel(&p);
}

/* Whether b serves as it is. Rows far apart, or a round number apart, would evict each other. */
INLINE bool needs_packing(const product *p) {
    size_t stride = p->whole.b_row;
    return p->b_transposed || p->whole.columns < LANES || stride > 512 || stride % 128 == 0;
}

/* A product with a transposed b and a contiguous a, as dot products. */
static void multiply_unpacked(const product *q) {
    const panel *p = &q->whole;
    for (size_t j = 0; j < p->columns; j++)
        for (size_t i = 0; i < p->rows; i++) {
            const float *a = p->a + i * p->a_row, *b = p->b + j * p->b_row;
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
                (int)p->b_row, p->start ? 1 : 0, p->c, (int)p->c_row);
}

static void multiply_blocks(pfsa_ops *ops, const product *p) {
    float *packed = needs_packing(p) ? ((pfsa_host *)ops->context)->block : NULL;
    blocking plan = plan_blocks(p->whole.columns, p->whole.depth, BEST_VECTORS);
    for (size_t index = 0; index < plan.panels; index++)
        for (size_t layer = 0; layer < plan.layers; layer++) {
            block at = find_block(&p->whole, plan, index, layer);
            if (packed)
                pack_block(packed, p, at);
            multiply_block(&p->whole, at, packed, layer == 0);
        }
}

static void multiply(pfsa_ops *ops, const product *p) {
    const pfsa_host *host = ops->context;
    if (p->b_transposed && p->whole.rows <= FEW_ROWS)
        multiply_unpacked(p);
    else if (host->blas.sgemm && p->whole.rows && p->whole.depth)
        multiply_with_blas(&host->blas, p);
    else
        multiply_blocks(ops, p);
}

/* y[rows, out] = x[rows, in] weight[out, in]'. */
INLINE product forward_product(size_t rows, size_t in, size_t out, const float *x,
                               const float *weight, float *y) {
    panel whole = {rows,         out,    in,          .a = x, .a_row = in,
                   .a_depth = 1, weight, .b_row = in, .c = y, .c_row = out};
    return (product){whole, .b_transposed = true};
}

/* dx[rows, in] = dy[rows, out] weight[out, in]. */
INLINE product input_product(size_t rows, size_t in, size_t out, const float *dy,
                             const float *weight, float *dx) {
    panel whole = {rows,         in,     out,         .a = dy, .a_row = out,
                   .a_depth = 1, weight, .b_row = in, .c = dx, .c_row = in};
    return (product){.whole = whole};
}

/* dweight[out, in] = dy[rows, out]' x[rows, in]. */
INLINE product weight_product(size_t rows, size_t in, size_t out, const float *dy, const float *x,
                              float *dweight) {
    panel whole = {out, in,          rows,         .a = dy,    .a_row = 1, .a_depth = out,
                   x,   .b_row = in, .c = dweight, .c_row = in};
    return (product){.whole = whole};
}

#endif
