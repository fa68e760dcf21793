#include "sample/band.h"

#include "linalg/convolve.h"

/* The most direct multiplications for one sampler, and how many a wide one counts for. */
#define MAX_STEPS 4e12
#define WIDE_STEPS 24
/* More than all products of doubles can lose to underflow. */
#define UNDERFLOW_MASS 0x1p-900

static size_t size_of(const pfsa_band *band) {
    return band->low > band->high ? 0 : (size_t)(band->high - band->low + 1);
}

static void join_wide(const pfsa_band *left, const pfsa_band *right, pfsa_band *band) {
    for (int64_t i = left->low; i <= left->high; i++) {
        pfsa_wide weight = left->wide[i - left->low];
        int64_t from = band->low - i > right->low ? band->low - i : right->low;
        int64_t to = band->high - i < right->high ? band->high - i : right->high;
        for (int64_t j = from; j <= to && !pfsa_wide_is_zero(weight); j++) {
            pfsa_wide *sum = &band->wide[i + j - band->low];
            *sum = pfsa_wide_add_product(*sum, weight, right->wide[j - right->low]);
        }
    }
}

static void add_dropped(pfsa_band *band, pfsa_wide mass) {
    band->dropped = pfsa_wide_add(band->dropped, mass);
}

static pfsa_wide rounding_loss(const pfsa_band *input) {
    return pfsa_wide_mul(input->peak, pfsa_wide_of((double)size_of(input) * PFSA_TRANSFORM_GRAIN));
}

pfsa_status pfsa_band_join(pfsa_arena *arena, const pfsa_band *left, const pfsa_band *right,
                           int64_t low, int64_t high, pfsa_budget *budget, pfsa_band *band,
                           pfsa_error *err) {
    int64_t first = left->low + right->low, last = left->high + right->high;
    *band = (pfsa_band){left->n_strings + right->n_strings,
                        first > low ? first : low,
                        last < high ? last : high,
                        .left = left,
                        .right = right,
                        .dropped = pfsa_wide_add(left->dropped, right->dropped)};
    if (!size_of(left) || !size_of(right) || !size_of(band)) {
        band->high = band->low - 1;
        return PFSA_OK;
    }
    pfsa_convolution work = {left->value,
                             right->value,
                             size_of(left),
                             size_of(right),
                             (size_t)(band->low - first),
                             .count = size_of(band)};
    size_t scratch = budget->may_round ? pfsa_convolution_transform_bytes(&work) : 0;
    budget->bytes += (double)work.count * (left->wide ? sizeof(pfsa_wide) : sizeof(double));
    budget->steps += scratch ? 0 : pfsa_convolution_cost(&work) * (left->wide ? WIDE_STEPS : 1);
    PFSA_TRY(pfsa_limits_check(budget->limits, budget->bytes + (double)scratch,
                               "the law of the corpus's total", err));
    if (budget->steps > MAX_STEPS)
        return pfsa_fail(err, PFSA_ELIMIT,
                         "the law of the corpus's total would take more than the limit of %.0e "
                         "multiplications; ask for a level nearer the expected count",
                         MAX_STEPS);
    if (left->wide) {
        PFSA_ALLOC(arena, band->wide, work.count);
        join_wide(left, right, band);
        return PFSA_OK;
    }
    PFSA_ALLOC(arena, band->value, work.count);
    work.out = band->value;
    add_dropped(band, pfsa_wide_of(UNDERFLOW_MASS));
    if (!scratch)
        return pfsa_convolve_direct(arena, &work, err);
    add_dropped(band, pfsa_wide_add(rounding_loss(left), rounding_loss(right)));
    return pfsa_convolve_transform(arena, &work, err);
}

static void trim_wide(pfsa_band *band, pfsa_wide share) {
    pfsa_wide *entry = band->wide, *end = entry + size_of(band);
    for (; entry < end; entry++)
        band->peak = pfsa_wide_less(band->peak, *entry) ? *entry : band->peak;
    pfsa_wide cut = pfsa_wide_mul(band->peak, share);
    for (entry = band->wide; entry < end; entry++)
        if (pfsa_wide_less(*entry, cut)) {
            add_dropped(band, *entry);
            *entry = (pfsa_wide){0};
        }
    for (; size_of(band) && pfsa_wide_is_zero(band->wide[0]); band->low++)
        band->wide++;
    while (size_of(band) && pfsa_wide_is_zero(band->wide[size_of(band) - 1]))
        band->high--;
}

static void trim_doubles(pfsa_band *band, double share) {
    double peak = 0, dropped = 0;
    for (size_t i = 0; i < size_of(band); i++)
        peak = band->value[i] > peak ? band->value[i] : peak;
    for (size_t i = 0; i < size_of(band); i++)
        if (band->value[i] < peak * share) {
            dropped += band->value[i];
            band->value[i] = 0;
        }
    band->peak = pfsa_wide_of(peak);
    add_dropped(band, pfsa_wide_of(dropped));
    for (; size_of(band) && band->value[0] == 0; band->low++)
        band->value++;
    while (size_of(band) && band->value[size_of(band) - 1] == 0)
        band->high--;
}

void pfsa_band_trim(pfsa_band *band, pfsa_wide share) {
    if (band->wide)
        trim_wide(band, share);
    else
        trim_doubles(band, pfsa_wide_real(share));
}
