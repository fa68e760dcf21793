/* With n still due at a state, a step of count c to the state r is taken in proportion to its
 * weight times the bin n - c of r. The product of the automaton with the counts is never built. */
#include "sample/walk.h"

#include "linalg/product.h"

/* The tables of one guide have between these numbers of cells. */
#define FEWEST_CELLS 4096
#define MOST_CELLS 131072
#define MOST_FIRST_ROOM 0x1p24

/* The choices at one state: its arcs, then its stop if it has one. The starts are a choice too. */
typedef struct choices {
    int32_t first, count;
} choices;

typedef struct step {
    choices next; /* none after a stop */
    int32_t symbol, arc;
} step;

/* One of the equally likely cells of an alias table (Walker, 1977; Vose, 1991). */
typedef struct cell {
    uint64_t threshold;
    int32_t step[2]; /* below the threshold, and otherwise */
} cell;

struct pfsa_walker {
    const pfsa_fsa *fsa;
    int32_t n_steps;
    choices starts, *at; /* [n_states] */
    step *steps;
    pfsa_wide *weight;
    int32_t *state; /* where a step leads, or stops */
    cell *cells;    /* [n_steps], for free walks */
    double mean_length;
};

struct pfsa_guide {
    const pfsa_walker *walker;
    const pfsa_level *levels;
    bool tail;
    int32_t *count;   /* [n_steps] */
    int64_t n_tables; /* counts below this have one */
    cell *cells;      /* [n_tables][n_steps] */
};

/* The weight of a step, times the chance that the rest of the count follows it. */
static pfsa_wide guided_weight(const pfsa_guide *guide, int32_t s, int64_t due) {
    const pfsa_walker *walker = guide->walker;
    due -= guide->count[s];
    if (!walker->steps[s].next.count)
        return pfsa_row_may_stop(guide->tail, due) ? walker->weight[s] : (pfsa_wide){0};
    const pfsa_row *row = pfsa_row_after(guide->levels, guide->tail, due);
    if (!row)
        return (pfsa_wide){0};
    int32_t q = walker->state[s];
    return pfsa_wide_make(walker->weight[s].mantissa * row->value[q],
                          walker->weight[s].exponent + pfsa_row_exponent(row, q));
}

/* Scratch for making tables, each [n_steps]. */
typedef struct workshop {
    pfsa_arena *arena;
    pfsa_wide *weight;
    double *share;
    int32_t *queue;
} workshop;

static pfsa_status open_workshop(pfsa_arena *arena, int32_t n_steps, workshop *shop,
                                 pfsa_error *err) {
    PFSA_NEED(shop->arena = pfsa_arena_child(arena));
    PFSA_ALLOC(shop->arena, shop->weight, n_steps);
    PFSA_ALLOC(shop->arena, shop->share, n_steps);
    PFSA_ALLOC(shop->arena, shop->queue, n_steps);
    return PFSA_OK;
}

/* Every cell falls back on the heaviest step, so that rounding never lets in one of weight 0. */
static void make_table(const workshop *shop, const pfsa_wide *weight, choices from, cell *cells) {
    int32_t end = from.first + from.count, heaviest = from.first;
    pfsa_wide total = {0};
    for (int32_t s = from.first; s < end; s++) {
        total = pfsa_wide_add(total, weight[s]);
        heaviest = pfsa_wide_less(weight[heaviest], weight[s]) ? s : heaviest;
    }
    if (pfsa_wide_is_zero(total))
        return;
    double *share = shop->share;
    int32_t *queue = shop->queue, n_light = 0, heavy_from = from.count;
    for (int32_t s = from.first; s < end; s++) {
        share[s] = pfsa_wide_real(pfsa_wide_div(weight[s], total)) * from.count;
        queue[share[s] < 1 ? n_light++ : --heavy_from] = s;
        cells[s] = (cell){share[s] > 0 ? UINT64_MAX : 0, {s, heaviest}};
    }
    while (n_light > 0 && heavy_from < from.count) {
        int32_t light = queue[--n_light], heavy = queue[heavy_from];
        cells[light] = (cell){(uint64_t)(share[light] * 0x1p64), {light, heavy}};
        share[heavy] = (share[heavy] - 1) + share[light];
        if (share[heavy] < 1)
            queue[n_light++] = queue[heavy_from++];
    }
}

static void make_tables(const workshop *shop, const pfsa_walker *walker, const pfsa_wide *weight,
                        cell *cells) {
    make_table(shop, weight, walker->starts, cells);
    for (int32_t q = 0; q < walker->fsa->n_states; q++)
        make_table(shop, weight, walker->at[q], cells);
}

static void set_step(pfsa_walker *walker, int32_t s, step what, double weight, int32_t state) {
    walker->steps[s] = what;
    walker->weight[s] = pfsa_wide_of(weight);
    walker->state[s] = state;
}

static void list_steps(pfsa_walker *walker) {
    const pfsa_fsa *fsa = walker->fsa;
    int32_t s = 0;
    for (int32_t q = 0; q < fsa->n_states; q++) {
        for (int32_t i = fsa->first_arc[q]; fsa->reachable[q] && i < fsa->first_arc[q + 1]; i++) {
            const pfsa_arc *arc = &fsa->arcs[i];
            set_step(walker, s++, (step){walker->at[arc->target], arc->symbol, i}, arc->weight,
                     arc->target);
        }
        if (fsa->reachable[q] && fsa->stop[q] > 0)
            set_step(walker, s++, (step){{0, 0}, -1, -1}, fsa->stop[q], q);
    }
    for (int32_t q = 0; q < fsa->n_states; q++)
        if (fsa->start[q] > 0)
            set_step(walker, s++, (step){walker->at[q], -1, -1}, fsa->start[q], q);
}

pfsa_status pfsa_walker_make(pfsa_arena *arena, const pfsa_fsa *fsa, const pfsa_walker **made,
                             pfsa_error *err) {
    pfsa_walker *walker;
    PFSA_ALLOC(arena, walker, 1);
    PFSA_ALLOC(arena, walker->at, fsa->n_states);
    walker->fsa = fsa;
    for (int32_t q = 0; q < fsa->n_states; q++) {
        int32_t count = fsa->first_arc[q + 1] - fsa->first_arc[q] + (fsa->stop[q] > 0);
        walker->at[q] = (choices){walker->starts.first, fsa->reachable[q] ? count : 0};
        walker->starts.first += walker->at[q].count;
        walker->starts.count += fsa->start[q] > 0;
    }
    walker->n_steps = walker->starts.first + walker->starts.count;
    PFSA_ALLOC(arena, walker->steps, walker->n_steps);
    PFSA_ALLOC(arena, walker->weight, walker->n_steps);
    PFSA_ALLOC(arena, walker->state, walker->n_steps);
    PFSA_ALLOC(arena, walker->cells, walker->n_steps);
    list_steps(walker);
    workshop shop;
    PFSA_TRY(open_workshop(arena, walker->n_steps, &shop, err));
    make_tables(&shop, walker, walker->weight, walker->cells);
    pfsa_arena_free(shop.arena);
    *made = walker;
    return pfsa_fsa_mean_length(fsa, &walker->mean_length, err);
}

double pfsa_walker_mean_length(const pfsa_walker *walker) {
    return walker->mean_length;
}

pfsa_status pfsa_guide_make(pfsa_arena *arena, const pfsa_walker *walker, const pfsa_event *event,
                            const pfsa_level *levels, bool tail, int64_t most, size_t n_strings,
                            const pfsa_guide **made, pfsa_error *err) {
    size_t n_steps = (size_t)walker->n_steps;
    double n_cells = fmin(fmax(4 * (double)n_strings, FEWEST_CELLS), MOST_CELLS);
    int64_t n_tables = (int64_t)(n_cells / (double)n_steps) + 1;
    pfsa_guide *guide;
    PFSA_ALLOC(arena, guide, 1);
    *guide = (pfsa_guide){walker, levels, tail, .n_tables = n_tables > most ? most + 1 : n_tables};
    PFSA_ALLOC(arena, guide->count, n_steps);
    PFSA_ALLOC(arena, guide->cells, (size_t)guide->n_tables * n_steps);
    for (int32_t s = 0; s < walker->n_steps; s++) {
        const int32_t *by_state = s < walker->starts.first ? event->stop : event->start;
        int32_t arc = walker->steps[s].arc;
        guide->count[s] = arc >= 0 ? event->arc[arc] : by_state[walker->state[s]];
    }
    workshop shop;
    PFSA_TRY(open_workshop(arena, walker->n_steps, &shop, err));
    for (int64_t due = 0; due < guide->n_tables; due++) {
        for (int32_t s = 0; s < walker->n_steps; s++)
            shop.weight[s] = guided_weight(guide, s, due);
        make_tables(&shop, walker, shop.weight, guide->cells + (size_t)due * n_steps);
    }
    pfsa_arena_free(shop.arena);
    *made = guide;
    return PFSA_OK;
}

/* The high half of the product picks a cell, and the low half is uniform within it. */
static inline int32_t look_up(const cell *cells, choices from, uint64_t random) {
    uint64_t within;
    const cell *at = cells + from.first + pfsa_product_high(random, (uint64_t)from.count, &within);
    int32_t below = at->step[0], otherwise = at->step[1];
    return otherwise ^ ((below ^ otherwise) & -(int32_t)(within < at->threshold));
}

/* A step from where the step `last` led, or a start if that is -1. The weights there add up to the
 * state's own bin. */
static int32_t search(const pfsa_guide *guide, int32_t last, int64_t due, double uniform) {
    const pfsa_walker *walker = guide->walker;
    choices from = last < 0 ? walker->starts : walker->steps[last].next;
    int32_t end = from.first + from.count, chosen = from.first;
    pfsa_wide total = {0};
    if (last >= 0)
        total = pfsa_row_at(pfsa_level_row(&guide->levels[due], guide->tail), walker->state[last]);
    for (int32_t s = from.first; last < 0 && s < end; s++)
        total = pfsa_wide_add(total, guided_weight(guide, s, due));
    double left = uniform * total.mantissa;
    for (int32_t s = from.first; s < end && left >= 0; s++) {
        pfsa_wide weight = guided_weight(guide, s, due);
        if (!pfsa_wide_is_zero(weight)) {
            weight.exponent -= total.exponent;
            left -= pfsa_wide_real(weight);
            chosen = s;
        }
    }
    return chosen;
}

pfsa_status pfsa_walk_check(size_t n_strings, double expected, size_t max_symbols,
                            pfsa_error *err) {
    if (expected <= (double)max_symbols)
        return PFSA_OK;
    return pfsa_fail(err, PFSA_ELIMIT,
                     "the expected length of a string is %.3g, so %zu would pass the limit of %zu "
                     "symbols in a corpus; use an automaton with shorter strings, or raise cdraw's "
                     "--max-symbols",
                     expected / (double)n_strings, n_strings, max_symbols);
}

/* Room for at least `count` symbols, which is claimed only up to the limit. */
static pfsa_status make_room(const pfsa_walk *walk, size_t count, pfsa_error *err) {
    pfsa_corpus *corpus = walk->corpus;
    size_t arc_capacity = corpus->symbol_capacity;
    PFSA_GROW(walk->arena, corpus->arcs, arc_capacity, count);
    PFSA_GROW(walk->arena, corpus->symbols, corpus->symbol_capacity, count);
    if (corpus->symbol_capacity > walk->max_symbols)
        corpus->symbol_capacity = walk->max_symbols;
    return PFSA_OK;
}

pfsa_status pfsa_walk_begin(const pfsa_walk *walk, size_t n_strings, double expected,
                            pfsa_error *err) {
    pfsa_corpus *corpus = walk->corpus;
    PFSA_TRY(pfsa_walk_check(n_strings, expected, walk->max_symbols, err));
    *corpus = (pfsa_corpus){.offset_capacity = pfsa_size_add(n_strings, 1)};
    PFSA_ALLOC(walk->arena, corpus->offsets, corpus->offset_capacity);
    PFSA_ALLOC(walk->arena, corpus->starts, n_strings);
    double room = fmin(1.25 * walk->walker->mean_length * (double)n_strings, MOST_FIRST_ROOM);
    return make_room(walk, (size_t)fmax(room, 1.05 * expected) + 64, err);
}

static pfsa_status extend(const pfsa_walk *walk, size_t length, pfsa_error *err) {
    if (length < walk->max_symbols)
        return make_room(walk, length + 1, err);
    return pfsa_fail(
        err, PFSA_ELIMIT,
        "the strings passed the limit of %zu symbols in a corpus (the expected length "
        "of an unconstrained one is %.3g); ask for less, or raise cdraw's --max-symbols",
        walk->max_symbols, walk->walker->mean_length);
}

static inline int32_t choose(const pfsa_guide *guide, int32_t last, choices from, int64_t due,
                             pfsa_rng *rng) {
    if (due >= guide->n_tables)
        return search(guide, last, due, pfsa_rng_uniform(rng));
    return look_up(guide->cells + due * guide->walker->n_steps, from, pfsa_rng_next(rng));
}

/* Inlined twice, so that a free walk has no trace of the guide. */
static inline __attribute__((always_inline)) pfsa_status add_string(const pfsa_walk *walk,
                                                                    const pfsa_guide *guide,
                                                                    int64_t due, pfsa_rng *shared,
                                                                    pfsa_error *err) {
    const pfsa_walker *walker = walk->walker;
    pfsa_corpus *corpus = walk->corpus;
    pfsa_rng rng = *shared;
    size_t length = (size_t)corpus->offsets[corpus->n_strings];
    int32_t s = guide ? choose(guide, -1, walker->starts, due, &rng)
                      : look_up(walker->cells, walker->starts, pfsa_rng_next(&rng));
    corpus->starts[corpus->n_strings] = walker->state[s];
    for (step taken = walker->steps[s];; length++) {
        if (guide) {
            due = due > guide->count[s] ? due - guide->count[s] : 0;
            s = choose(guide, s, taken.next, due, &rng);
        } else {
            s = look_up(walker->cells, taken.next, pfsa_rng_next(&rng));
        }
        taken = walker->steps[s];
        if (!taken.next.count)
            break;
        if (length == corpus->symbol_capacity)
            PFSA_TRY(extend(walk, length, err));
        corpus->symbols[length] = taken.symbol;
        corpus->arcs[length] = taken.arc;
    }
    corpus->offsets[++corpus->n_strings] = (int64_t)length;
    *shared = rng;
    return PFSA_OK;
}

pfsa_status pfsa_walk_string(const pfsa_walk *walk, const pfsa_guide *guide, int64_t due,
                             pfsa_rng *rng, pfsa_error *err) {
    return add_string(walk, guide, due, rng, err);
}

pfsa_status pfsa_walk_free(const pfsa_walk *walk, size_t n_strings, pfsa_rng *rng,
                           pfsa_error *err) {
    double expected = n_strings ? walk->walker->mean_length * (double)n_strings : 0;
    PFSA_TRY(pfsa_walk_begin(walk, n_strings, expected, err));
    for (size_t i = 0; i < n_strings; i++)
        PFSA_TRY(add_string(walk, NULL, 0, rng, err));
    return PFSA_OK;
}

pfsa_status pfsa_corpus_draw_free(pfsa_arena *arena, const pfsa_fsa *fsa, size_t n_strings,
                                  size_t max_symbols, pfsa_rng *rng, pfsa_corpus *corpus,
                                  pfsa_error *err) {
    pfsa_walk walk = {arena, .corpus = corpus, .max_symbols = max_symbols};
    pfsa_arena *scratch = pfsa_arena_child(arena);
    PFSA_NEED(scratch);
    PFSA_TRY(pfsa_walker_make(scratch, fsa, &walk.walker, err));
    PFSA_TRY(pfsa_walk_free(&walk, n_strings, rng, err));
    pfsa_arena_free(scratch);
    return PFSA_OK;
}
