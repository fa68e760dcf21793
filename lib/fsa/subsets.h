/* Sets of states, numbered from 0 as they are added: the store of a subset construction. */
#ifndef PFSA_FSA_SUBSETS_H
#define PFSA_FSA_SUBSETS_H

#include "base/names.h"

/* Zero it to start. */
typedef struct pfsa_subsets {
    int32_t count;
    int32_t *first; /* [count + 1]: set i is members[first[i]..first[i + 1]) */
    int32_t *members;
    pfsa_names keys;
    char *key;
    size_t first_capacity, member_capacity, key_capacity;
} pfsa_subsets;

/* The number of the set of states[0..n), which are distinct and in order; it is added if it is new.
 * O(n). The caller keeps the members of all sets below 2^31. */
PFSA_MUST_USE pfsa_status pfsa_subsets_add(pfsa_arena *arena, pfsa_subsets *sets,
                                           const int32_t *states, size_t n, int32_t *index,
                                           pfsa_error *err);

#endif
