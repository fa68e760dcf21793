/* The window round a level: what cdraw --around draws from, and causal-agg bins by. */
#ifndef PFSA_SAMPLE_WINDOW_H
#define PFSA_SAMPLE_WINDOW_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* That of a rule which names none. */
#define PFSA_DEFAULT_WINDOW 1.25

/* Whether 1 + count is within a factor `window` of 1 + level, ends included. The slack keeps an end
 * such as 1.15 * 100, which rounds to just below 115. */
static inline bool pfsa_window_holds(double count, double level, double window) {
    double factor = window * (1 + 0x1p-51);
    return 1 + count <= factor * (1 + level) && 1 + level <= factor * (1 + count);
}

/* The least and the greatest count for which it holds, given window * level below 2^52. */
static inline void pfsa_window_ends(int64_t level, double window, int64_t *low, int64_t *high) {
    double n = (double)level;
    *low = (int64_t)fmax((1 + n) / window - 4, 0);
    *high = (int64_t)((1 + n) * window) + 4;
    while (!pfsa_window_holds((double)*low, n, window))
        ++*low;
    while (!pfsa_window_holds((double)*high, n, window))
        --*high;
}

#endif
