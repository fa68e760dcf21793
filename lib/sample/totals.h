/* Drawing the counts of a corpus's strings, given a range for their total. */
#ifndef PFSA_SAMPLE_TOTALS_H
#define PFSA_SAMPLE_TOTALS_H

#include "sample/band.h"
#include "sample/tilt.h"

/* A law over low..low+count-1, for drawing by bisection. */
typedef struct pfsa_menu {
    int64_t low;
    size_t count;
    double *cumulative;
    pfsa_wide mass; /* the sum of the weights */
} pfsa_menu;

PFSA_MUST_USE pfsa_status pfsa_menu_make(pfsa_arena *arena, const pfsa_wide *weights, size_t count,
                                         int64_t low, pfsa_menu *menu, pfsa_error *err);

/* For a menu of positive mass. Never gives a number of weight 0. */
int64_t pfsa_menu_draw(const pfsa_menu *menu, pfsa_rng *rng);

typedef struct pfsa_totals {
    pfsa_band top;       /* of all the strings, within the range */
    pfsa_menu menu;      /* of the total, with the tilt undone */
    int64_t least, most; /* of the counts that a string may be given */
    double log_propensity;
    int attempts; /* more than 1 if the narrowest bands did not do */
} pfsa_totals;

/* For a demand that pfsa_lattice_narrow has passed. The probability of the corpora that can never
 * be drawn, given the demand, is proved to be below 1e-12; the others keep their proportions. */
PFSA_MUST_USE pfsa_status pfsa_totals_make(pfsa_arena *arena, const pfsa_demand *demand,
                                           pfsa_totals *totals, pfsa_error *err);

/* Fills counts[0..n_strings), which begin as 0. */
void pfsa_totals_draw(const pfsa_totals *totals, pfsa_rng *rng, int64_t *counts);

#endif
