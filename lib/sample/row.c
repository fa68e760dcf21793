#include "sample/row.h"

pfsa_status pfsa_row_set(pfsa_arena *arena, pfsa_row *row, const pfsa_wide *x, size_t n,
                         pfsa_error *err) {
    int64_t high = PFSA_ROW_EMPTY, low = -PFSA_ROW_EMPTY;
    for (size_t q = 0; q < n; q++)
        if (!pfsa_wide_is_zero(x[q])) {
            high = x[q].exponent > high ? x[q].exponent : high;
            low = x[q].exponent < low ? x[q].exponent : low;
        }
    row->scale = high;
    row->exponent = NULL;
    if (high - low <= PFSA_ROW_SPREAD) {
        for (size_t q = 0; q < n; q++)
            row->value[q] = pfsa_wide_real(pfsa_wide_make(x[q].mantissa, x[q].exponent - high));
        return PFSA_OK;
    }
    PFSA_ALLOC(arena, row->exponent, n);
    for (size_t q = 0; q < n; q++) {
        row->value[q] = x[q].mantissa;
        row->exponent[q] = x[q].exponent;
    }
    return PFSA_OK;
}

/* Positive doubles are ordered as their bits are, and 0 - 1 wraps round to the top. */
bool pfsa_row_set_scaled(pfsa_row *row, const double *x, int64_t scale, size_t n) {
    uint64_t most = 0, least = UINT64_MAX;
    for (size_t q = 0; q < n; q++) {
        uint64_t bits;
        memcpy(&bits, &x[q], sizeof bits);
        most = bits > most ? bits : most;
        least = bits - 1 < least ? bits - 1 : least;
    }
    int64_t high = (int64_t)(most >> 52) - 1023, low = (int64_t)((least + 1) >> 52) - 1023;
    if (most && (high - low > PFSA_ROW_SPREAD || low < -1000 || high > 1000))
        return false;
    double factor = pfsa_power_of_two(-high);
    for (size_t q = 0; q < n; q++)
        row->value[q] = x[q] * factor;
    row->exponent = NULL;
    row->scale = most ? scale + high : PFSA_ROW_EMPTY;
    return true;
}
