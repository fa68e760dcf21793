#include "linalg/combine.h"
#include "linalg/factors.h"

/* PANEL pivot rows, TILE columns at a time, stay in cache while they update all later rows. */
#define PANEL 32
#define TILE 512

/* Applies the pivots from..to-1 to a row, in those columns alone. */
static void update_within(const double *rows, size_t stride, double *row, size_t from, size_t to) {
    for (size_t k = from; k < to; k++) {
        double weight = row[k];
        if (weight > 0)
            for (size_t j = k + 1; j < to; j++)
                row[j] += weight * rows[k * stride + j];
    }
}

static bool finish_row(double *row, size_t i, size_t stride) {
    double pivot = 0, least = 1;
    for (size_t j = i + 1; j < stride; j++)
        pivot += row[j];
    row[i] = pivot;
    for (size_t j = 0; j < stride; j++) {
        double size = row[j] > 0 ? row[j] : 1;
        least = size < least ? size : least;
    }
    if (!(pivot > 0 && pivot < 1 / PFSA_LEAST_FACTOR) || least < PFSA_LEAST_FACTOR)
        return false;
    row[i] = 1 / pivot;
    for (size_t j = i + 1; j < stride; j++)
        row[j] *= row[i];
    return true;
}

bool pfsa_dense_eliminate(double *rows, size_t m) {
    size_t stride = m + 1;
    for (size_t from = 0; from < m; from += PANEL) {
        size_t to = from + PANEL < m ? from + PANEL : m;
        const double *panel = rows + from * stride;
        for (size_t i = from; i < to; i++) {
            double *row = rows + i * stride;
            update_within(rows, stride, row, from, i);
            pfsa_combine_rows(row + i, stride - i, row + from, panel + i, i - from,
                              (ptrdiff_t)stride);
            if (!finish_row(row, i, stride))
                return false;
        }
        for (size_t i = to; i < m; i++)
            update_within(rows, stride, rows + i * stride, from, to);
        for (size_t j = to; j < stride; j += TILE)
            for (size_t i = to; i < m; i++)
                pfsa_combine_rows(rows + i * stride + j, stride - j < TILE ? stride - j : TILE,
                                  rows + i * stride + from, panel + j, to - from,
                                  (ptrdiff_t)stride);
    }
    return true;
}
