/* A set of names, numbered from 0 in the order they were added. */
#ifndef PFSA_BASE_NAMES_H
#define PFSA_BASE_NAMES_H

#include "base/arena.h"

/* Zero it to start. */
typedef struct pfsa_names {
    int32_t count;
    const char **name; /* [count] */
    size_t capacity, n_slots;
    int32_t *slots;
} pfsa_names;

/* The number of `name`, or -1. Constant time. */
int32_t pfsa_names_find(const pfsa_names *names, const char *name);

/* The number of `name` in *index (which may be NULL), after adding a copy if it is new. */
PFSA_MUST_USE pfsa_status pfsa_names_add(pfsa_arena *arena, pfsa_names *names, const char *name,
                                         int32_t *index, pfsa_error *err);

/* As pfsa_names_find, but an unknown name is PFSA_EDATA: "no NOUN 'x'; the nearest are ...". */
PFSA_MUST_USE pfsa_status pfsa_names_require(const pfsa_names *names, const char *name,
                                             const char *noun, int32_t *index, pfsa_error *err);

/* The same error, for a plain list of names. */
void pfsa_names_suggest(const char *const *known, size_t count, const char *name, const char *noun,
                        pfsa_error *err);

#endif
