/* Numbers with a double's precision and an exponent that never runs out.
 * Unlike logarithms they stay accurate relative to themselves, and need no libm. */
#ifndef PFSA_LINALG_WIDE_H
#define PFSA_LINALG_WIDE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* mantissa * 2^exponent, with a mantissa of size in [1, 2); or both 0. */
typedef struct pfsa_wide {
    double mantissa;
    int64_t exponent;
} pfsa_wide;

/* 2^exponent, for an exponent in -1022..1023. */
static inline double pfsa_power_of_two(int64_t exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* x * 2^exponent, for a finite x. */
static inline pfsa_wide pfsa_wide_make(double x, int64_t exponent) {
    if (fabs(x) < 0x1p-1022) {
        if (x == 0)
            return (pfsa_wide){0, 0};
        x *= 0x1p64;
        exponent -= 64;
    }
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    exponent += (int64_t)(bits >> 52 & 2047) - 1023;
    bits = (bits & ~(UINT64_C(2047) << 52)) | UINT64_C(1023) << 52;
    memcpy(&x, &bits, sizeof x);
    return (pfsa_wide){x, exponent};
}

static inline pfsa_wide pfsa_wide_of(double x) {
    return pfsa_wide_make(x, 0);
}

/* 2^x, for x below 2^62 in size. */
static inline pfsa_wide pfsa_wide_exp2(double x) {
    double whole = floor(x);
    return pfsa_wide_make(exp2(x - whole), (int64_t)whole);
}

static inline bool pfsa_wide_is_zero(pfsa_wide a) {
    return a.mantissa == 0;
}

/* For a, b >= 0. */
static inline bool pfsa_wide_less(pfsa_wide a, pfsa_wide b) {
    if (a.mantissa == 0 || b.mantissa == 0 || a.exponent == b.exponent)
        return a.mantissa < b.mantissa;
    return a.exponent < b.exponent;
}

static inline pfsa_wide pfsa_wide_add(pfsa_wide a, pfsa_wide b) {
    if (a.mantissa == 0 || b.mantissa == 0)
        return a.mantissa == 0 ? b : a;
    pfsa_wide high = a.exponent >= b.exponent ? a : b, low = a.exponent >= b.exponent ? b : a;
    int64_t gap = low.exponent - high.exponent;
    return pfsa_wide_make(high.mantissa + low.mantissa * pfsa_power_of_two(gap < -64 ? -64 : gap),
                          high.exponent);
}

static inline pfsa_wide pfsa_wide_mul(pfsa_wide a, pfsa_wide b) {
    return pfsa_wide_make(a.mantissa * b.mantissa, a.exponent + b.exponent);
}

/* For b > 0. */
static inline pfsa_wide pfsa_wide_div(pfsa_wide a, pfsa_wide b) {
    return pfsa_wide_make(a.mantissa / b.mantissa, a.exponent - b.exponent);
}

/* sum + a * b. */
static inline pfsa_wide pfsa_wide_add_product(pfsa_wide sum, pfsa_wide a, pfsa_wide b) {
    return pfsa_wide_add(sum, pfsa_wide_mul(a, b));
}

/* As a double: 0 or infinity outside the range of normal ones. */
static inline double pfsa_wide_real(pfsa_wide a) {
    if (a.exponent < -1022)
        return 0;
    return a.mantissa * (a.exponent > 1023 ? INFINITY : pfsa_power_of_two(a.exponent));
}

/* The natural logarithm. */
static inline double pfsa_wide_log(pfsa_wide a) {
    if (a.exponent > -1000 && a.exponent < 1000)
        return a.mantissa == 0 ? -INFINITY : log(pfsa_wide_real(a));
    return log(a.mantissa) + (double)a.exponent * M_LN2;
}

#endif
