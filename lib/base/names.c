#include "base/names.h"

#include <stdio.h>
#include <string.h>

#include "base/random.h"

enum { N_SUGGESTIONS = 5, COMPARED_BYTES = 64 };

/* Open addressing. A slot holds a name's number plus 1, or 0. */
static int32_t *find_slot(const pfsa_names *names, const char *name) {
    size_t mask = names->n_slots - 1, at = pfsa_hash_text(0, name) & mask;
    while (names->slots[at] && strcmp(names->name[names->slots[at] - 1], name) != 0)
        at = (at + 1) & mask;
    return &names->slots[at];
}

int32_t pfsa_names_find(const pfsa_names *names, const char *name) {
    return names->count ? *find_slot(names, name) - 1 : -1;
}

static pfsa_status make_room(pfsa_arena *arena, pfsa_names *names, pfsa_error *err) {
    size_t count = (size_t)names->count;
    if (count == INT32_MAX)
        return pfsa_fail(err, PFSA_ELIMIT, "more than %d names", INT32_MAX);
    PFSA_GROW(arena, names->name, names->capacity, count + 1);
    if (2 * count < names->n_slots)
        return PFSA_OK;
    size_t n_slots = names->n_slots ? 4 * names->n_slots : 16;
    PFSA_ALLOC(arena, names->slots, n_slots);
    names->n_slots = n_slots;
    for (int32_t i = 0; i < names->count; i++)
        *find_slot(names, names->name[i]) = i + 1;
    return PFSA_OK;
}

pfsa_status pfsa_names_add(pfsa_arena *arena, pfsa_names *names, const char *name, int32_t *index,
                           pfsa_error *err) {
    int32_t found = pfsa_names_find(names, name);
    if (found < 0) {
        PFSA_TRY(make_room(arena, names, err));
        PFSA_NEED(names->name[names->count] = pfsa_arena_copy(arena, name, strlen(name) + 1, 1));
        found = names->count++;
        *find_slot(names, name) = found + 1;
    }
    if (index)
        *index = found;
    return PFSA_OK;
}

/* Levenshtein's distance between the first bytes of two names. */
static size_t distance(const char *a, const char *b) {
    size_t row[COMPARED_BYTES + 1], n = strnlen(b, COMPARED_BYTES);
    for (size_t j = 0; j <= n; j++)
        row[j] = j;
    for (size_t i = 0; i < COMPARED_BYTES && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= n; j++) {
            size_t replace = diagonal + (a[i] != b[j - 1]);
            size_t gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replace < gap ? replace : gap;
        }
    }
    return row[n];
}

void pfsa_names_suggest(const char *const *known, size_t count, const char *name, const char *noun,
                        pfsa_error *err) {
    struct {
        const char *name;
        size_t distance;
    } best[N_SUGGESTIONS + 1];
    size_t n = 0;
    for (size_t i = 0; i < count; i++) {
        size_t at = n, d = distance(name, known[i]);
        for (; at > 0 && best[at - 1].distance > d; at--)
            best[at] = best[at - 1];
        best[at].name = known[i];
        best[at].distance = d;
        n += n < N_SUGGESTIONS;
    }
    pfsa_error_set(err, PFSA_EDATA, "no %s '%.200s'; %s", noun, name,
                   n == 0   ? "there are none"
                   : n == 1 ? "there is only"
                            : "the nearest are");
    for (size_t i = 0; i < n; i++)
        pfsa_error_set(err, PFSA_EDATA, "%s%s '%s'", err->message, i ? "," : "", best[i].name);
}

pfsa_status pfsa_names_require(const pfsa_names *names, const char *name, const char *noun,
                               int32_t *index, pfsa_error *err) {
    *index = pfsa_names_find(names, name);
    if (*index >= 0)
        return PFSA_OK;
    pfsa_names_suggest(names->name, (size_t)names->count, name, noun, err);
    return PFSA_EDATA;
}
