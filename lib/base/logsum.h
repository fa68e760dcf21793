/* Sums of numbers that are held as natural logarithms. */
#ifndef PFSA_BASE_LOGSUM_H
#define PFSA_BASE_LOGSUM_H

#include <math.h>

/* log(exp(a) + exp(b)). */
static inline double pfsa_log_add(double a, double b) {
    double high = a > b ? a : b, low = a > b ? b : a;
    return low == -INFINITY ? high : high + log1p(exp(low - high));
}

#endif
