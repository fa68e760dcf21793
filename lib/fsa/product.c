#include "fsa/product.h"

#include "base/random.h"

typedef struct search {
    pfsa_arena *arena;
    const pfsa_fsa *fsa;
    pfsa_product *product;
    size_t pair_capacity, edge_capacity, first_capacity;
    size_t steps, max_steps;
    int32_t *slots; /* an open hash table of pair numbers plus 1 */
    size_t n_slots;
    pfsa_arena *slot_arena;
} search;

static bool ended(const search *s) {
    return s->steps > s->max_steps || s->product->stopping_pair >= 0 ||
           s->product->joining_edge >= 0;
}

static int32_t *find_slot(const search *s, int32_t p, int32_t q) {
    size_t mask = s->n_slots - 1;
    for (size_t at = pfsa_hash_int(0, (uint64_t)p << 32 | (uint64_t)q);; at++) {
        int32_t *slot = &s->slots[at & mask];
        if (!*slot)
            return slot;
        const pfsa_pair *pair = &s->product->pairs[*slot - 1];
        if (pair->state[0] == p && pair->state[1] == q)
            return slot;
    }
}

static pfsa_status grow_slots(search *s, pfsa_error *err) {
    pfsa_arena_free(s->slot_arena);
    PFSA_NEED(s->slot_arena = pfsa_arena_child(s->arena));
    s->n_slots = s->n_slots ? 2 * s->n_slots : 64;
    PFSA_ALLOC(s->slot_arena, s->slots, s->n_slots);
    for (int32_t i = 0; i < s->product->n_pairs; i++)
        *find_slot(s, s->product->pairs[i].state[0], s->product->pairs[i].state[1]) = i + 1;
    return PFSA_OK;
}

/* The number of the pair (p, q), which is added, as reached by the edge `via`, if it is new. */
static pfsa_status reach(search *s, int32_t p, int32_t q, int32_t via, int32_t *index,
                         pfsa_error *err) {
    pfsa_product *product = s->product;
    if (2 * (size_t)product->n_pairs >= s->n_slots)
        PFSA_TRY(grow_slots(s, err));
    int32_t *slot = find_slot(s, p, q);
    if (!*slot) {
        PFSA_GROW(s->arena, product->pairs, s->pair_capacity, (size_t)product->n_pairs + 1);
        product->pairs[product->n_pairs] = (pfsa_pair){{p, q}, via};
        if (p != q && s->fsa->stop[p] > 0 && s->fsa->stop[q] > 0)
            product->stopping_pair = product->n_pairs;
        *slot = ++product->n_pairs;
    }
    *index = *slot - 1;
    return PFSA_OK;
}

static pfsa_status follow(search *s, int32_t source, int32_t left, int32_t right, pfsa_error *err) {
    pfsa_product *product = s->product;
    int32_t p = s->fsa->arcs[left].target, q = s->fsa->arcs[right].target, target;
    PFSA_TRY(reach(s, p, q, product->n_edges, &target, err));
    if (left == right && product->pairs[target].via != product->n_edges)
        return PFSA_OK;
    s->steps += left != right;
    if (left != right && p == q)
        product->joining_edge = product->n_edges;
    PFSA_GROW(s->arena, product->edges, s->edge_capacity, (size_t)product->n_edges + 1);
    product->edges[product->n_edges++] = (pfsa_edge){source, target, {left, right}};
    return PFSA_OK;
}

static pfsa_status expand(search *s, int32_t source, pfsa_error *err) {
    const pfsa_fsa *fsa = s->fsa;
    int32_t p = s->product->pairs[source].state[0], q = s->product->pairs[source].state[1];
    for (int32_t left = fsa->first_arc[p]; left < fsa->first_arc[p + 1] && !ended(s); left++) {
        int32_t symbol = fsa->arcs[left].symbol;
        int32_t right = p == q ? left : pfsa_fsa_find_arc(fsa, q, symbol);
        if (right < 0) {
            s->steps++;
            continue;
        }
        for (; right < fsa->first_arc[q + 1] && fsa->arcs[right].symbol == symbol && !ended(s);
             right++)
            PFSA_TRY(follow(s, source, left, right, err));
    }
    return PFSA_OK;
}

static pfsa_status add_starts(search *s, pfsa_error *err) {
    int32_t *starts, n_starts = 0, index;
    PFSA_ALLOC(s->arena, starts, (size_t)s->fsa->n_states);
    for (int32_t q = 0; q < s->fsa->n_states; q++)
        if (s->fsa->start[q] > 0)
            starts[n_starts++] = q;
    for (int32_t i = 0; i < n_starts; i++)
        for (int32_t j = i; j < n_starts && !ended(s); j++) {
            s->steps += i != j;
            PFSA_TRY(reach(s, starts[i], starts[j], -1, &index, err));
        }
    return PFSA_OK;
}

pfsa_status pfsa_product_build(pfsa_arena *arena, const pfsa_fsa *fsa, size_t max_steps,
                               pfsa_product *product, pfsa_error *err) {
    *product = (pfsa_product){.stopping_pair = -1, .joining_edge = -1};
    search s = {.arena = arena, .fsa = fsa, .product = product, .max_steps = max_steps};
    PFSA_TRY(grow_slots(&s, err));
    PFSA_TRY(add_starts(&s, err));
    for (int32_t i = 0; i < product->n_pairs && !ended(&s); i++) {
        PFSA_TRY(expand(&s, i, err));
        PFSA_GROW(arena, product->first_edge, s.first_capacity, (size_t)i + 2);
        product->first_edge[i + 1] = (size_t)product->n_edges;
    }
    product->whole = !ended(&s);
    pfsa_arena_free(s.slot_arena);
    return PFSA_OK;
}
