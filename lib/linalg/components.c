#include "linalg/components.h"

typedef struct frame {
    int32_t node, rank; /* the rank is the node's place on the stack, from 1 */
    size_t edge;
} frame;

typedef struct search {
    const size_t *first_edge;
    const int32_t *target;
    int32_t *low; /* 0 before a node is seen, and INT32_MAX once it has a component */
    int32_t *stack, height;
    frame *frames;
    pfsa_components *found;
} search;

static frame enter(search *s, int32_t node) {
    s->stack[s->height++] = node;
    s->low[node] = s->height;
    return (frame){node, s->height, s->first_edge[node]};
}

static void close_component(search *s, int32_t rank) {
    pfsa_components *found = s->found;
    int32_t at = found->first[found->count];
    while (s->height >= rank) {
        int32_t node = s->stack[--s->height];
        s->low[node] = INT32_MAX;
        found->of[node] = found->count;
        found->nodes[at++] = node;
    }
    found->first[++found->count] = at;
}

static void explore(search *s, int32_t root) {
    s->frames[0] = enter(s, root);
    for (int32_t depth = 0; depth >= 0;) {
        frame *top = &s->frames[depth];
        if (top->edge == s->first_edge[top->node + 1]) {
            if (s->low[top->node] == top->rank)
                close_component(s, top->rank);
            depth--;
            continue;
        }
        int32_t next = s->target[top->edge];
        if (!s->low[next]) {
            s->frames[++depth] = enter(s, next);
            continue;
        }
        if (s->low[next] < s->low[top->node])
            s->low[top->node] = s->low[next];
        top->edge++;
    }
}

pfsa_status pfsa_components_find(pfsa_arena *arena, int32_t n, const size_t *first_edge,
                                 const int32_t *target, pfsa_components *components,
                                 pfsa_error *err) {
    search s = {.first_edge = first_edge, .target = target, .found = components};
    components->count = 0;
    PFSA_ALLOC(arena, components->of, n);
    PFSA_ALLOC(arena, components->nodes, n);
    PFSA_ALLOC(arena, components->first, (size_t)n + 1);
    PFSA_ALLOC(arena, s.low, n);
    PFSA_ALLOC(arena, s.stack, n);
    PFSA_ALLOC(arena, s.frames, n);
    for (int32_t root = 0; root < n; root++)
        if (!s.low[root])
            explore(&s, root);
    return PFSA_OK;
}
