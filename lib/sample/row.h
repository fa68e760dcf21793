/* Rows of bins: one number for each state. */
#ifndef PFSA_SAMPLE_ROW_H
#define PFSA_SAMPLE_ROW_H

#include "base/arena.h"
#include "linalg/wide.h"

/* The positive entries of a scaled row are at least 2^-PFSA_ROW_SPREAD. */
#define PFSA_ROW_SPREAD 300

/* Entry q is value[q] * 2^scale, with the largest value in [1, 2); or, where the entries lie too
 * far apart for that, value[q] * 2^exponent[q]. Which form a row has depends on its numbers alone.
 */
typedef struct pfsa_row {
    double *value;
    int64_t *exponent; /* NULL in a scaled row */
    int64_t scale;     /* PFSA_ROW_EMPTY if every entry is 0 */
} pfsa_row;

#define PFSA_ROW_EMPTY (INT64_MIN / 4)

/* What follows a state: exact is P(count = n) and tail is P(count >= n), for one n. */
typedef struct pfsa_level {
    pfsa_row exact, tail;
} pfsa_level;

static inline const pfsa_row *pfsa_level_row(const pfsa_level *level, bool tail) {
    return tail ? &level->tail : &level->exact;
}

static inline int64_t pfsa_row_exponent(const pfsa_row *row, int32_t q) {
    return row->exponent ? row->exponent[q] : row->scale;
}

static inline pfsa_wide pfsa_row_at(const pfsa_row *row, int32_t q) {
    return pfsa_wide_make(row->value[q], pfsa_row_exponent(row, q));
}

/* The row that must follow a step which leaves `due` to be counted, or NULL if nothing can. */
static inline const pfsa_row *pfsa_row_after(const pfsa_level *levels, bool tail, int64_t due) {
    if (due < 0)
        return tail ? &levels->tail : NULL;
    return pfsa_level_row(&levels[due], tail);
}

/* Whether a stop that leaves `due` to be counted is allowed. */
static inline bool pfsa_row_may_stop(bool tail, int64_t due) {
    return tail ? due <= 0 : due == 0;
}

/* Sets a row, whose `value` has room, to x[0..n). */
PFSA_MUST_USE pfsa_status pfsa_row_set(pfsa_arena *arena, pfsa_row *row, const pfsa_wide *x,
                                       size_t n, pfsa_error *err);

/* Sets it to x[0..n) * 2^scale, unless that would not be a scaled row. */
PFSA_MUST_USE bool pfsa_row_set_scaled(pfsa_row *row, const double *x, int64_t scale, size_t n);

#endif
