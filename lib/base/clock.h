/* Time, for what a terminal shows. No result depends on it. */
#ifndef PFSA_BASE_CLOCK_H
#define PFSA_BASE_CLOCK_H

#include <time.h>

/* Seconds since some fixed moment. */
static inline double pfsa_clock_now(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
