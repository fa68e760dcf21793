/* Sums of numbers that are held as natural logarithms. */
#ifndef PFSA_BASE_LOGSUM_H
#define PFSA_BASE_LOGSUM_H

#include <math.h>
#include <stddef.h>

/* log(exp(a) + exp(b)). */
static inline double pfsa_log_add(double a, double b) {
    double high = a > b ? a : b, low = a > b ? b : a;
    return low == -INFINITY ? high : high + log1p(exp(low - high));
}

/* The log of the sum of exp(terms[0..count)); -inf for no terms. */
static inline double pfsa_log_sum(const double *terms, size_t count) {
    double top = -INFINITY, sum = 0;
    for (size_t i = 0; i < count; i++)
        top = terms[i] > top ? terms[i] : top;
    if (top == -INFINITY)
        return top;
    for (size_t i = 0; i < count; i++)
        sum += exp(terms[i] - top);
    return top + log(sum);
}

#endif
