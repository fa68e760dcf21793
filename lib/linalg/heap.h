/* A binary heap of nodes, the least key first, and the least node among equal keys. */
#ifndef PFSA_LINALG_HEAP_H
#define PFSA_LINALG_HEAP_H

#include "base/arena.h"

typedef struct pfsa_keyed {
    int64_t key;
    int32_t node;
} pfsa_keyed;

/* Zero it to start. */
typedef struct pfsa_heap {
    pfsa_keyed *items;
    size_t count, capacity;
} pfsa_heap;

PFSA_MUST_USE pfsa_status pfsa_heap_push(pfsa_arena *arena, pfsa_heap *heap, int64_t key,
                                         int32_t node, pfsa_error *err);

/* For a heap that is not empty. */
pfsa_keyed pfsa_heap_pop(pfsa_heap *heap);

#endif
