#include "linalg/heap.h"

static bool before(pfsa_keyed a, pfsa_keyed b) {
    return a.key != b.key ? a.key < b.key : a.node < b.node;
}

pfsa_status pfsa_heap_push(pfsa_arena *arena, pfsa_heap *heap, int64_t key, int32_t node,
                           pfsa_error *err) {
    PFSA_GROW(arena, heap->items, heap->capacity, heap->count + 1);
    pfsa_keyed item = {key, node};
    size_t at = heap->count++;
    for (; at > 0 && before(item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
    return PFSA_OK;
}

pfsa_keyed pfsa_heap_pop(pfsa_heap *heap) {
    pfsa_keyed *items = heap->items, top = items[0], last = items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * child + 1) {
        if (child + 1 < heap->count && before(items[child + 1], items[child]))
            child++;
        if (!before(items[child], last))
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return top;
}
