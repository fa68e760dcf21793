/* The strings are split in halves again and again, which needs the law of the total for at most two
 * numbers of strings at each depth. Each attempt keeps wider bands than the last: the first two in
 * doubles, and the others in wide numbers, until at last nothing is dropped. */
#include "sample/totals.h"

#define TOLERANCE 1e-12
#define FIRST_BITS 56
#define SECOND_BITS 400
/* Two for each bit of the number of strings. */
#define MOST_POWERS 128

pfsa_status pfsa_menu_make(pfsa_arena *arena, const pfsa_wide *weights, size_t count, int64_t low,
                           pfsa_menu *menu, pfsa_error *err) {
    *menu = (pfsa_menu){.low = low, .count = count};
    PFSA_ALLOC(arena, menu->cumulative, count);
    for (size_t i = 0; i < count; i++)
        menu->mass = pfsa_wide_add(menu->mass, weights[i]);
    double sum = 0;
    for (size_t i = 0; i < count && !pfsa_wide_is_zero(menu->mass); i++)
        menu->cumulative[i] = sum += pfsa_wide_real(pfsa_wide_div(weights[i], menu->mass));
    return PFSA_OK;
}

int64_t pfsa_menu_draw(const pfsa_menu *menu, pfsa_rng *rng) {
    if (menu->count == 1)
        return menu->low;
    size_t low = 0, high = menu->count - 1;
    double point = pfsa_rng_uniform(rng) * menu->cumulative[high];
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (menu->cumulative[middle] > point)
            high = middle;
        else
            low = middle + 1;
    }
    return menu->low + (int64_t)low;
}

typedef struct attempt {
    pfsa_arena *arena;
    const pfsa_demand *demand;
    int64_t low, high; /* the demand's, counted from the least total */
    int64_t bits;
    pfsa_tilt tilt;
    pfsa_budget budget;
    pfsa_band *powers;
    size_t n_powers;
} attempt;

/* A band of k of the K strings is used K / k times, so it is cut that much more finely. */
static pfsa_wide cut_share(const attempt *a, int64_t n_strings) {
    return pfsa_wide_make((double)n_strings / (double)a->demand->n_strings, -a->bits);
}

static pfsa_status make_leaf(attempt *a, pfsa_error *err) {
    pfsa_band *leaf = &a->powers[a->n_powers++];
    *leaf = (pfsa_band){1, 0, (int64_t)a->tilt.count - 1, .wide = a->tilt.law,
                        .dropped = a->tilt.omitted};
    pfsa_band_trim(leaf, cut_share(a, 1));
    if (a->bits > SECOND_BITS)
        return PFSA_OK;
    PFSA_ALLOC(a->arena, leaf->value, leaf->high - leaf->low + 1);
    for (int64_t i = 0; i <= leaf->high - leaf->low; i++)
        leaf->value[i] = pfsa_wide_real(leaf->wide[i]);
    leaf->wide = NULL;
    return PFSA_OK;
}

static pfsa_status join_halves(attempt *a, int64_t n_strings, int64_t low, pfsa_band *band,
                               pfsa_error *err);

static pfsa_status find_power(attempt *a, int64_t n_strings, const pfsa_band **power,
                              pfsa_error *err) {
    for (*power = a->powers; *power < a->powers + a->n_powers; ++*power)
        if ((*power)->n_strings == n_strings)
            return PFSA_OK;
    pfsa_band band;
    PFSA_TRY(join_halves(a, n_strings, 0, &band, err));
    pfsa_band_trim(&band, cut_share(a, n_strings));
    PFSA_TRY(pfsa_band_add_shortcuts(a->arena, &band, err));
    a->powers[a->n_powers] = band;
    *power = &a->powers[a->n_powers++];
    return PFSA_OK;
}

static pfsa_status join_halves(attempt *a, int64_t n_strings, int64_t low, pfsa_band *band,
                               pfsa_error *err) {
    const pfsa_band *left, *right;
    PFSA_TRY(find_power(a, n_strings / 2, &left, err));
    PFSA_TRY(find_power(a, n_strings - n_strings / 2, &right, err));
    return pfsa_band_join(a->arena, left, right, low, a->high, &a->budget, band, err);
}

/* The end of the range that the tilt moved the total to. Undoing the tilt from there gives each
 * total in the range a weight of at most 1. */
static int64_t anchor(const attempt *a) {
    return a->tilt.slope < 0 ? a->high : a->low;
}

static pfsa_status make_menu(attempt *a, pfsa_totals *totals, pfsa_error *err) {
    const pfsa_band *top = &totals->top;
    int64_t low = top->low > a->low ? top->low : a->low;
    size_t count = low > top->high ? 0 : (size_t)(top->high - low + 1);
    pfsa_arena *scratch = pfsa_arena_child(a->arena);
    pfsa_wide *weights;
    PFSA_NEED(scratch);
    PFSA_ALLOC(scratch, weights, count);
    for (int64_t total = low; total <= top->high; total++)
        weights[total - low] = pfsa_wide_mul(
            pfsa_band_at(top, total), pfsa_wide_exp2(a->tilt.slope * (double)(anchor(a) - total)));
    PFSA_TRY(pfsa_menu_make(a->arena, weights, count, low, &totals->menu, err));
    pfsa_arena_free(scratch);
    return PFSA_OK;
}

/* Mass that is missing from one half could have met the demand only with the other half's help: for
 * each total in the range, by no more than that half's peak. */
static bool is_accurate(const attempt *a, const pfsa_totals *totals) {
    const pfsa_band *top = &totals->top;
    double reach = 1;
    if (top->left) {
        double width = (double)(a->high - a->low) + 1;
        if (a->tilt.slope != 0)
            width = fmin(width, -1 / expm1(-fabs(a->tilt.slope) * M_LN2));
        pfsa_wide peaks = pfsa_wide_add(top->left->peak, top->right->peak);
        reach = fmin(1, width * pfsa_wide_real(pfsa_wide_add(peaks, top->dropped)) + 0x1p-1000);
    }
    return pfsa_wide_less(pfsa_wide_mul(top->dropped, pfsa_wide_of(reach / TOLERANCE)),
                          totals->menu.mass);
}

static pfsa_status try_bands(attempt *a, pfsa_totals *totals, pfsa_error *err) {
    int64_t n_strings = a->demand->n_strings;
    PFSA_ALLOC(a->arena, a->powers, MOST_POWERS);
    PFSA_TRY(pfsa_tilt_find(a->arena, a->demand, cut_share(a, 1), &a->tilt, err));
    PFSA_TRY(make_leaf(a, err));
    totals->top = a->powers[0];
    if (n_strings > 1)
        PFSA_TRY(join_halves(a, n_strings, a->low, &totals->top, err));
    PFSA_TRY(make_menu(a, totals, err));
    totals->most = totals->least + a->powers[0].high;
    double log2_tilt = (double)n_strings * a->tilt.log2_mass - a->tilt.slope * (double)anchor(a);
    totals->log_propensity = pfsa_wide_log(totals->menu.mass) + log2_tilt * M_LN2;
    return PFSA_OK;
}

pfsa_status pfsa_totals_make(pfsa_arena *arena, const pfsa_demand *demand, pfsa_totals *totals,
                             pfsa_error *err) {
    int64_t base = demand->n_strings * demand->lattice.least;
    *totals = (pfsa_totals){.least = demand->lattice.least};
    for (int64_t bits = FIRST_BITS;; bits = bits == FIRST_BITS ? SECOND_BITS : 5 * bits) {
        attempt a = {pfsa_arena_child(arena),
                     demand,
                     demand->low - base,
                     demand->high - base,
                     bits,
                     .budget = {&demand->bins->limits, .may_round = bits == FIRST_BITS}};
        PFSA_NEED(a.arena);
        PFSA_TRY(try_bands(&a, totals, err));
        totals->attempts++;
        if (is_accurate(&a, totals))
            return PFSA_OK;
        if (bits > SECOND_BITS && pfsa_wide_is_zero(totals->top.dropped))
            return pfsa_fail(err, PFSA_EDATA, "bins: they do not fit the event; run binpush again");
        pfsa_arena_free(a.arena);
    }
}

void pfsa_totals_draw(const pfsa_totals *totals, pfsa_rng *rng, int64_t *counts) {
    pfsa_band_split(&totals->top, pfsa_menu_draw(&totals->menu, rng), rng, counts);
    for (int64_t i = 0; totals->least && i < totals->top.n_strings; i++)
        counts[i] += totals->least;
}
