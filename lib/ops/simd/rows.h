/* Operations that take each row, or each element, by itself. */
#ifndef PFSA_OPS_SIMD_ROWS_H
#define PFSA_OPS_SIMD_ROWS_H

#include "ops/simd/vector.h"

/* Here and elsewhere, arguments are copied first: any store might change them otherwise, as far as
 * the compiler knows, and it would load them again for each vector. */
static void copy(pfsa_ops *ops, const pfsa_copy_args *args) {
    (void)ops;
    pfsa_copy_args a = *args;
    for (size_t i = 0; i < a.count; i += LANES)
        store_up_to(a.y + i, a.count - i, dropped(a.drop, i, load_up_to(a.x + i, a.count - i)));
}

static void embed(pfsa_ops *ops, const pfsa_embed_args *args) {
    (void)ops;
    pfsa_embed_args a = *args;
    size_t rows = a.rows, w = a.width;
    for (size_t r = 0; r < rows; r++) {
        const float *row = a.table + a.ids[r] * w;
        const float *offset = a.offsets ? a.offsets + a.positions[r] * w : NULL;
        for (size_t i = 0; i < w; i += LANES) {
            vec x = load_up_to(row + i, w - i) * a.scale;
            if (offset)
                x += load_up_to(offset + i, w - i);
            store_up_to(a.y + r * w + i, w - i, dropped(a.drop, r * w + i, x));
        }
    }
}

static void embed_backward(pfsa_ops *ops, const pfsa_embed_backward_args *args) {
    (void)ops;
    pfsa_embed_backward_args a = *args;
    size_t rows = a.rows, w = a.width;
    for (size_t r = 0; r < rows; r++) {
        float *row = a.dtable + a.ids[r] * w;
        for (size_t i = 0; i < w; i += LANES) {
            vec dy = dropped(a.drop, r * w + i, load_up_to(a.dy + r * w + i, w - i));
            store_up_to(row + i, w - i, madd(dy, splat(a.scale), load_up_to(row + i, w - i)));
        }
    }
}

/* Each pass over the rows has iterations short enough for the CPU to overlap several. */
static void norm(pfsa_ops *ops, const pfsa_norm_args *args) {
    (void)ops;
    pfsa_norm_args a = *args;
    size_t rows = a.rows, w = a.width, whole = w - w % LANES;
    float share = 1 / (float)w;
    for (size_t r = 0; r < rows; r++) {
        const float *x = a.x + r * w;
        vec rest = whole < w ? load_few(x + whole, w - whole) : ZERO, sum = rest, squares = ZERO;
        for (size_t i = 0; i < whole; i += LANES)
            sum += load(x + i);
        float mean = sum_lanes(sum) * share;
        if (whole < w) {
            rest = keep(lanes_up_to(w - whole), rest - mean);
            squares = rest * rest;
        }
        for (size_t i = 0; i < whole; i += LANES)
            squares = madd(load(x + i) - mean, load(x + i) - mean, squares);
        a.moments[2 * r] = mean;
        a.moments[2 * r + 1] = 1 / sqrtf(sum_lanes(squares) * share + PFSA_NORM_EPSILON);
    }
    for (size_t i = 0; i < w; i += LANES) {
        vec gain = load_up_to(a.gain + i, w - i), bias = load_up_to(a.bias + i, w - i);
        for (size_t r = 0; r < rows; r++) {
            vec unit =
                (load_up_to(a.x + r * w + i, w - i) - a.moments[2 * r]) * a.moments[2 * r + 1];
            store_up_to(a.y + r * w + i, w - i, madd(unit, gain, bias));
        }
    }
}

#define NORM_ROWS 16

/* Adds the share of rows first..end, at most NORM_ROWS, to dgain and dbias, and sets their dx. */
INLINE void norm_rows_backward(pfsa_norm_backward_args a, size_t first, size_t end) {
    size_t w = a.width;
    float shift[NORM_ROWS], slope[NORM_ROWS], share = 1 / (float)w;
    for (size_t r = first; r < end; r++) {
        vec sum = ZERO, moment = ZERO, mean = splat(a.moments[2 * r]);
        for (size_t i = 0; i < w; i += LANES) {
            vec dunit = load_up_to(a.dy + r * w + i, w - i) * load_up_to(a.gain + i, w - i);
            sum += dunit;
            moment = madd(dunit, load_up_to(a.x + r * w + i, w - i) - mean, moment);
        }
        shift[r - first] = -sum_lanes(sum) * share;
        slope[r - first] = -sum_lanes(moment) * share * a.moments[2 * r + 1];
    }
    for (size_t i = 0; i < w; i += LANES) {
        size_t n = w - i;
        vec gain = load_up_to(a.gain + i, n);
        vec dgain = load_up_to(a.dgain + i, n), dbias = load_up_to(a.dbias + i, n);
        for (size_t r = first, at = first * w + i; r < end; r++, at += w) {
            vec dy = load_up_to(a.dy + at, n), scale = splat(a.moments[2 * r + 1]);
            vec unit = (load_up_to(a.x + at, n) - a.moments[2 * r]) * scale;
            dgain = madd(dy, unit, dgain);
            dbias += dy;
            vec dx = madd(unit, splat(slope[r - first]), madd(dy, gain, splat(shift[r - first])));
            vec other = a.dresidual ? load_up_to(a.dresidual + at, n) : ZERO;
            store_up_to(a.dx + at, n, madd(dx, scale, other));
        }
        store_up_to(a.dgain + i, n, dgain);
        store_up_to(a.dbias + i, n, dbias);
    }
}

static void norm_backward(pfsa_ops *ops, const pfsa_norm_backward_args *a) {
    (void)ops;
    memset(a->dgain, 0, a->width * sizeof *a->dgain);
    memset(a->dbias, 0, a->width * sizeof *a->dbias);
    for (size_t r = 0, rows = a->rows; r < rows; r += NORM_ROWS)
        norm_rows_backward(*a, r, least(r + NORM_ROWS, rows));
}

/* Logits from i on, with the lanes past the row's end ruled out. */
INLINE vec load_logits(const float *logits, size_t i, size_t n) {
    return choose(lanes_up_to(n - i), load_up_to(logits + i, n - i), splat(VERY_NEGATIVE));
}

/* The target law, from class i on. */
INLINE vec load_target(const pfsa_loss_args *a, size_t target, size_t i) {
    if (a->laws)
        return load_up_to(a->laws + target * a->classes + i, a->classes - i);
    return keep(at_least(splat_int(0), count_from(i - target)), splat(1));
}

static void loss(pfsa_ops *ops, const pfsa_loss_args *args) {
    (void)ops;
    pfsa_loss_args a = *args;
    size_t rows = a.rows, n = a.classes;
    double total = 0, sums = 1; /* the product of denominators whose logarithm is still owed */
    for (size_t r = 0; r < rows; r++) {
        float *logits = a.logits + r * n;
        vec highs = splat(VERY_NEGATIVE), sum = ZERO, cross = ZERO;
        for (size_t i = 0; i < n; i += LANES)
            highs = larger(highs, load_logits(logits, i, n));
        float high = max_lanes(highs);
        for (size_t i = 0; i < n; i += LANES) {
            vec shifted = load_logits(logits, i, n) - high;
            sum += exponential(shifted);
            cross = madd(load_target(&a, a.targets[r], i), shifted, cross);
        }
        float denominator = sum_lanes(sum), share = 1 / denominator;
        for (size_t i = 0; i < n; i += LANES) {
            vec q = exponential(load_logits(logits, i, n) - high) * share;
            store_up_to(logits + i, n - i, (q - load_target(&a, a.targets[r], i)) * a.scale);
        }
        total -= sum_lanes(cross);
        sums *= denominator;
        if (sums > 1e200) {
            total += log(sums);
            sums = 1;
        }
    }
    *a.total += total + log(sums);
}

#endif
