/* Solving (I - A)x = b and its transpose for a sparse sub-stochastic A, without subtraction.
 *
 * Each pivot is the sum of its row's other mass (Grassmann, Taksar and Heyman, 1985). For b >= 0,
 * zeros stay zero and each entry of x is accurate relative to itself, however near I - A is to
 * being singular. A b of mixed signs is solved too, with the usual accuracy. */
#ifndef PFSA_LINALG_SOLVE_H
#define PFSA_LINALG_SOLVE_H

#include "base/arena.h"
#include "linalg/wide.h"

/* The most rows that may be left, in one component, when its factors have become dense. */
#define PFSA_MAX_DENSE_ROWS 12000

typedef struct pfsa_entry {
    int32_t row, column;
    double value; /* 0 or more */
} pfsa_entry;

/* A, by its entries in any order; repeats add up. exit[i] is 1 minus the sum of row i, which the
 * caller must have without subtracting. It implies the diagonal, so entries on that are ignored.
 * To leave a row out, give it no entries and an exit of 1. A row may sum to more
 * than 1, with a negative exit, but then there is subtraction. */
typedef struct pfsa_matrix {
    int32_t n;
    const pfsa_entry *entries;
    size_t n_entries;
    const double *exit; /* [n] */
} pfsa_matrix;

/* The factors of I - A. They do not borrow the matrix, and any number of threads may share them. */
typedef struct pfsa_factors pfsa_factors;

/* Fails with PFSA_EDATA if some row has no way to an exit (or the powers of A diverge), and with
 * PFSA_ELIMIT if the factors would be too large. Linear for acyclic and banded matrices; O(n^3) at
 * worst. */
PFSA_MUST_USE pfsa_status pfsa_factors_make(pfsa_arena *arena, const pfsa_matrix *matrix,
                                            const pfsa_factors **factors, pfsa_error *err);

/* Replace x[0..n) by (I - A)^-1 x, or by the row vector x (I - A)^-1. */
void pfsa_factors_solve(const pfsa_factors *factors, double *x);
void pfsa_factors_solve_transposed(const pfsa_factors *factors, double *x);

/* pfsa_factors_solve for x >= 0, which says whether all stayed clear of underflow and overflow. If
 * not, x is spoilt, and pfsa_factors_solve_wide has the answer, several times more slowly. */
PFSA_MUST_USE bool pfsa_factors_solve_checked(const pfsa_factors *factors, double *x);
void pfsa_factors_solve_wide(const pfsa_factors *factors, pfsa_wide *x);

/* The multiplications in one solve. */
size_t pfsa_factors_cost(const pfsa_factors *factors);

#endif
