/* Drawing strings from a model, a wave of them side by side. Each string has its own generator, so
 * neither the size of a wave nor the number of strings changes it, beyond a network's rounding. */
#include "learn/cursor.h"
#include "sample/free.h"

#include <math.h>

#define WAVE_BYTES ((size_t)64 << 20)

typedef struct lane {
    pfsa_rng rng;
    int32_t *symbols;
    size_t length, capacity;
} lane;

typedef struct wave {
    pfsa_cursor cursor;
    size_t max_length, n_active;
    lane lanes[PFSA_MAX_STEP];
    lane *active[PFSA_MAX_STEP];    /* the strings that have not stopped, */
    pfsa_node *node[PFSA_MAX_STEP]; /* and where each stands */
} wave;

static pfsa_status pick_token(lane *string, double *log_law, size_t width, size_t *token,
                              pfsa_error *err) {
    double sum = 0;
    for (size_t i = 0; i < width; i++)
        sum += log_law[i] = exp(log_law[i]);
    if (!(sum > 0 && sum < INFINITY))
        return pfsa_fail(err, PFSA_EIMPOSSIBLE, "model: a prefix can neither go on nor stop");
    *token = pfsa_rng_pick(&string->rng, log_law, width);
    return PFSA_OK;
}

/* Gives each active string its next symbol, or its stop. */
static pfsa_status draw_tokens(wave *w, pfsa_error *err) {
    pfsa_cursor *cursor = &w->cursor;
    size_t kept = 0, token;
    for (size_t i = 0; i < w->n_active; i++) {
        lane *string = w->active[i];
        double *log_law = cursor->log_laws + i * cursor->width;
        PFSA_TRY(pick_token(string, log_law, cursor->width, &token, err));
        if (token == cursor->width - 1) {
            pfsa_cursor_release(cursor, w->node[i]);
            continue;
        }
        if (string->length == w->max_length)
            return pfsa_fail(err, PFSA_ELIMIT,
                             "the model drew %zu symbols without stopping; raise --max-length",
                             w->max_length);
        PFSA_GROW(cursor->arena, string->symbols, string->capacity, string->length + 1);
        string->symbols[string->length++] = (int32_t)token;
        PFSA_TRY(pfsa_cursor_extend(cursor, w->node[i], (int32_t)token, &w->node[kept], err));
        w->active[kept++] = string;
    }
    w->n_active = kept;
    return PFSA_OK;
}

/* Draws strings first..first + *count into the lanes. When their states outgrow the budget, it
 * gives up the last string that is still going and those after it, and lowers *count. */
static pfsa_status draw_wave(wave *w, uint64_t seed, size_t first, size_t *count, pfsa_error *err) {
    pfsa_cursor *cursor = &w->cursor;
    for (size_t i = 0; i < *count; i++) {
        w->lanes[i].rng = pfsa_rng_seed(pfsa_hash_int(seed, first + i));
        w->lanes[i].length = 0;
        w->active[i] = &w->lanes[i];
        PFSA_TRY(pfsa_cursor_extend(cursor, NULL, 0, &w->node[i], err));
    }
    for (w->n_active = *count; w->n_active > 0;) {
        PFSA_TRY(pfsa_cursor_step(cursor, w->node, w->n_active, err));
        while (w->n_active > 1 && cursor->n_live > WAVE_BYTES / cursor->node_size) {
            pfsa_cursor_release(cursor, w->node[--w->n_active]);
            *count = (size_t)(w->active[w->n_active] - w->lanes);
        }
        PFSA_TRY(draw_tokens(w, err));
    }
    return PFSA_OK;
}

pfsa_status pfsa_model_sample(pfsa_arena *arena, const pfsa_model *model, size_t n_strings,
                              size_t max_length, uint64_t seed, pfsa_corpus *strings,
                              pfsa_error *err) {
    pfsa_arena *scratch;
    wave *w;
    PFSA_NEED(scratch = pfsa_arena_child(arena));
    PFSA_ALLOC(scratch, w, 1);
    PFSA_TRY(pfsa_cursor_open(scratch, model, &w->cursor, err));
    w->max_length = max_length;
    for (size_t first = 0, count; first < n_strings; first += count) {
        count = n_strings - first < w->cursor.max_step ? n_strings - first : w->cursor.max_step;
        PFSA_TRY(draw_wave(w, seed, first, &count, err));
        for (const lane *string = w->lanes; string < w->lanes + count; string++)
            PFSA_TRY(pfsa_corpus_append(arena, strings, string->symbols, string->length, err));
        if (pfsa_corpus_count_symbols(strings) > PFSA_DEFAULT_MAX_SYMBOLS)
            return pfsa_fail(err, PFSA_ELIMIT, "the strings have over %d symbols; draw fewer",
                             PFSA_DEFAULT_MAX_SYMBOLS);
    }
    pfsa_arena_free(scratch);
    return PFSA_OK;
}
