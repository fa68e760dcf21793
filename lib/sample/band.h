/* The tilted law of the total of some strings, where it is not negligible. */
#ifndef PFSA_SAMPLE_BAND_H
#define PFSA_SAMPLE_BAND_H

#include "sample/bins.h"

/* Totals are counted from their least. No entry is above the true one. */
typedef struct pfsa_band {
    int64_t n_strings;
    int64_t low, high; /* the totals held, ends included; none if low > high */
    double *value;     /* one of these two is NULL */
    pfsa_wide *wide;
    pfsa_wide peak;
    pfsa_wide dropped;                     /* a bound on the mass that is missing */
    const struct pfsa_band *left, *right;  /* the two whose convolution it is */
    const struct pfsa_shortcut *shortcuts; /* for splitting the smallest totals; or NULL */
} pfsa_band;

static inline pfsa_wide pfsa_band_at(const pfsa_band *band, int64_t total) {
    return band->value ? pfsa_wide_of(band->value[total - band->low])
                       : band->wide[total - band->low];
}

/* What making bands may use, and has used. */
typedef struct pfsa_budget {
    const pfsa_limits *limits;
    bool may_round; /* whether the transform may be used */
    double bytes, steps;
} pfsa_budget;

/* The band of both sets of strings together, for totals in low..high.
 * Fails with PFSA_ELIMIT. */
PFSA_MUST_USE pfsa_status pfsa_band_join(pfsa_arena *arena, const pfsa_band *left,
                                         const pfsa_band *right, int64_t low, int64_t high,
                                         pfsa_budget *budget, pfsa_band *band, pfsa_error *err);

/* Sets the peak, and drops the entries below `share` times that. */
void pfsa_band_trim(pfsa_band *band, pfsa_wide share);

/* Speeds up the splitting of small totals, in a band that is complete. */
PFSA_MUST_USE pfsa_status pfsa_band_add_shortcuts(pfsa_arena *arena, pfsa_band *band,
                                                  pfsa_error *err);

/* Shares a total of positive mass among the band's strings: counts[0..n_strings), which begin as 0.
 * Each halving searches outwards from the even split, so it takes about a standard deviation. */
void pfsa_band_split(const pfsa_band *band, int64_t total, pfsa_rng *rng, int64_t *counts);

#endif
