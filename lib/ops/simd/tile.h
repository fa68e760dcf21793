/* The innermost loop of every matrix product: a tile of the result, held in registers. */
#ifndef PFSA_OPS_SIMD_TILE_H
#define PFSA_OPS_SIMD_TILE_H

#include "ops/simd/vector.h"

#define MAX_ROWS 9
#define MAX_VECTORS 6

/* c = start + a b, where b has at most MAX_VECTORS vectors of columns. If they are not whole, the
 * last vector overlaps the one before it, which needs no masks. In a packed b that vector has
 * a place of its own, so all are aligned. A b that is narrower than one vector must be packed. */
typedef struct panel {
    size_t rows, columns, depth;
    const float *a; /* element (i, k) is a[i * a_row + k * a_depth] */
    size_t a_row, a_depth;
    const float *b;
    size_t b_row;
    bool packed;
    const float *start; /* NULL for 0; may be c */
    size_t start_row;   /* 0 repeats one row, as for a bias */
    float *c;
    size_t c_row;
} panel;

/* The most rows whose sums fit in registers, beside the shorter operand and one of the longer. */
INLINE size_t tile_rows(size_t vectors) {
    size_t holding_b = (REGISTERS - 1 - vectors) / vectors;
    size_t holding_a = (REGISTERS - 1) / (vectors + 1);
    return least(vectors == 1 ? MAX_ROWS : MAX_ROWS - 1,
                 holding_a > holding_b ? holding_a : holding_b);
}

INLINE size_t vector_at(size_t j, size_t vectors, size_t last) {
    return j == 0 || j + 1 < vectors ? j * LANES : last;
}

/* sums += a column of a times a row of b, whose last vector begins at `last`. */
INLINE void tile_step(vec sums[][MAX_VECTORS], size_t rows, size_t vectors, const float *a,
                      size_t a_row, const float *b, size_t last) {
    vec held[MAX_ROWS];
    if (vectors <= rows) {
        UNROLL for (size_t j = 0; j < vectors; j++) held[j] = load(b + vector_at(j, vectors, last));
        UNROLL for (size_t i = 0; i < rows; i++) {
            vec x = splat(a[i * a_row]);
            UNROLL for (size_t j = 0; j < vectors; j++) sums[i][j] = madd(x, held[j], sums[i][j]);
        }
    } else {
        UNROLL for (size_t i = 0; i < rows; i++) held[i] = splat(a[i * a_row]);
        UNROLL for (size_t j = 0; j < vectors; j++) {
            vec x = load(b + vector_at(j, vectors, last));
            PIN(x);
            UNROLL for (size_t i = 0; i < rows; i++) sums[i][j] = madd(held[i], x, sums[i][j]);
        }
    }
}

/* Rows first..first + rows of a panel. `rows` and `vectors` are constants. */
INLINE void tile(const panel *p, size_t first, size_t rows, size_t vectors) {
    vec sums[MAX_ROWS][MAX_VECTORS];
    size_t at[MAX_VECTORS], count = vectors > 1 ? LANES : p->columns;
    UNROLL for (size_t j = 0; j < vectors; j++) {
        at[j] = vector_at(j, vectors, p->columns - LANES);
        UNROLL for (size_t i = 0; i < rows; i++) sums[i][j] = ZERO;
    }
    if (p->start) {
        const float *start = p->start + first * p->start_row;
        UNROLL for (size_t i = 0; i < rows; i++, start += p->start_row) {
            UNROLL for (size_t j = 0; j < vectors; j++) sums[i][j] =
                load_up_to(start + at[j], count);
        }
    }
    size_t a_row = p->a_row, a_depth = p->a_depth, b_row = p->b_row, c_row = p->c_row;
    size_t last = p->packed ? (vectors - 1) * LANES : p->columns - LANES;
    const float *a = p->a + first * a_row, *b = p->b;
    for (size_t k = p->depth; k > 0; k--, a += a_depth, b += b_row)
        tile_step(sums, rows, vectors, a, a_row, b, last);
    float *c = p->c + first * c_row;
    UNROLL for (size_t i = 0; i < rows; i++, c += c_row) {
        UNROLL for (size_t j = 0; j < vectors; j++) store_up_to(c + at[j], count, sums[i][j]);
    }
}

/* Covers a panel with the fewest tiles, of nearly equal heights: a short one would be slow. */
INLINE void tiles(const panel *p, size_t vectors) {
    size_t most = tile_rows(vectors);
    for (size_t first = 0, rows; first < p->rows; first += rows) {
        size_t left = p->rows - first;
        rows = left <= most ? left : left < 2 * most ? (left + 1) / 2 : most;
#define TILE_IF(n)                                                                                 \
    if (rows == (n) && (n) <= most)                                                                \
    tile(p, first, (n), vectors)
        TILE_IF(9);
        TILE_IF(8);
        TILE_IF(7);
        TILE_IF(6);
        TILE_IF(5);
        TILE_IF(4);
        TILE_IF(3);
        TILE_IF(2);
        TILE_IF(1);
#undef TILE_IF
    }
}

static void multiply_panel(const panel *p) {
    switch (count_vectors(p->columns)) {
    case 1:
        tiles(p, 1);
        break;
    case 2:
        tiles(p, 2);
        break;
    case 3:
        tiles(p, 3);
        break;
    case 4:
        tiles(p, 4);
        break;
    case 5:
        tiles(p, 5);
        break;
    default:
        tiles(p, MAX_VECTORS);
    }
}

#endif
