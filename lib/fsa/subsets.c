#include "fsa/subsets.h"

#include <string.h>

pfsa_status pfsa_subsets_add(pfsa_arena *arena, pfsa_subsets *sets, const int32_t *states, size_t n,
                             int32_t *index, pfsa_error *err) {
    PFSA_GROW(arena, sets->key, sets->key_capacity, 5 * n + 1);
    char *end = sets->key; /* each state plus 1, seven bits a byte, so that no byte is 0 */
    for (size_t i = 0; i < n; i++)
        for (uint32_t rest = (uint32_t)states[i] + 1; rest; rest >>= 7)
            *end++ = (char)((rest & 127) | (rest > 127 ? 128 : 0));
    *end = 0;
    PFSA_TRY(pfsa_names_add(arena, &sets->keys, sets->key, index, err));
    if (*index < sets->count)
        return PFSA_OK;
    PFSA_GROW(arena, sets->first, sets->first_capacity, (size_t)*index + 2);
    size_t first = (size_t)sets->first[*index];
    PFSA_GROW(arena, sets->members, sets->member_capacity, first + n + 1);
    memcpy(sets->members + first, states, n * sizeof *states);
    sets->first[++sets->count] = (int32_t)(first + n);
    return PFSA_OK;
}
