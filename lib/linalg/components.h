/* Strongly connected components. */
#ifndef PFSA_LINALG_COMPONENTS_H
#define PFSA_LINALG_COMPONENTS_H

#include "base/arena.h"

/* No edge leads to a component with a higher number. */
typedef struct pfsa_components {
    int32_t count;
    int32_t *of;    /* [n]: each node's component */
    int32_t *nodes; /* [n]: component c is nodes[first[c]..first[c + 1]) */
    int32_t *first; /* [count + 1] */
} pfsa_components;

/* Node i has edges to target[first_edge[i]..first_edge[i + 1]). Linear time, without recursion
 * (Tarjan, 1972). Its scratch memory, 24 bytes a node, stays in the arena. */
PFSA_MUST_USE pfsa_status pfsa_components_find(pfsa_arena *arena, int32_t n,
                                               const size_t *first_edge, const int32_t *target,
                                               pfsa_components *components, pfsa_error *err);

#endif
