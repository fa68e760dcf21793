#include "fsa/structure.h"

#include "base/text.h"
#include "fsa/product.h"
#include "linalg/components.h"

#include <math.h>
#include <string.h>

/* A witness in the making: a walk through the product, as the two arcs of each step. */
typedef struct walk {
    int32_t (*arcs)[2];
    size_t length, capacity;
} walk;

static pfsa_status walk_add(pfsa_arena *arena, walk *w, int32_t left, int32_t right,
                            pfsa_error *err) {
    PFSA_GROW(arena, w->arcs, w->capacity, w->length + 1);
    w->arcs[w->length][0] = left;
    w->arcs[w->length++][1] = right;
    return PFSA_OK;
}

/* Reverses the steps from `from` on, which were found from last to first. */
static void walk_turn(walk *w, size_t from) {
    for (size_t i = from, j = w->length; i + 1 < j; i++, j--)
        for (int side = 0; side < 2; side++) {
            int32_t arc = w->arcs[i][side];
            w->arcs[i][side] = w->arcs[j - 1][side];
            w->arcs[j - 1][side] = arc;
        }
}

/* Adds the way to `pair` in a tree of edges: via[], or for NULL the product's own. */
static pfsa_status walk_to(pfsa_arena *arena, walk *w, const pfsa_product *product,
                           const int32_t *via, int32_t pair, pfsa_error *err) {
    size_t from = w->length;
    for (int32_t e; (e = via ? via[pair] : product->pairs[pair].via) >= 0;) {
        const pfsa_edge *edge = &product->edges[e];
        PFSA_TRY(walk_add(arena, w, edge->arc[0], edge->arc[1], err));
        pair = edge->source;
    }
    walk_turn(w, from);
    return PFSA_OK;
}

/* Adds a shortest way from `state` to a stop, for both paths. */
static pfsa_status walk_to_stop(pfsa_arena *arena, walk *w, const pfsa_fsa *fsa, int32_t state,
                                pfsa_error *err) {
    int32_t *queue, *via, n = 0, q = state; /* via: an arc's number plus 1 */
    PFSA_ALLOC(arena, queue, (size_t)fsa->n_states);
    PFSA_ALLOC(arena, via, (size_t)fsa->n_states);
    for (int32_t head = 0; fsa->stop[q] == 0; q = queue[head++])
        for (int32_t a = fsa->first_arc[q]; a < fsa->first_arc[q + 1]; a++) {
            int32_t r = fsa->arcs[a].target;
            if (r != state && !via[r]) {
                via[r] = a + 1;
                queue[n++] = r;
            }
        }
    size_t from = w->length;
    for (; q != state; q = fsa->arcs[via[q] - 1].source)
        PFSA_TRY(walk_add(arena, w, via[q] - 1, via[q] - 1, err));
    walk_turn(w, from);
    return PFSA_OK;
}

/* The witness of a walk that ends in `last`, with its paths in order or `swapped`. */
static pfsa_status make_witness(pfsa_arena *arena, const pfsa_fsa *fsa, const walk *w,
                                const int32_t last[2], bool swapped, pfsa_witness *witness,
                                pfsa_error *err) {
    witness->length = w->length;
    PFSA_ALLOC(arena, witness->symbols, w->length);
    for (int side = 0; side < 2; side++) {
        int32_t *states;
        PFSA_ALLOC(arena, states, w->length + 1);
        states[w->length] = last[side];
        for (size_t i = 0; i < w->length; i++) {
            const pfsa_arc *arc = &fsa->arcs[w->arcs[i][side]];
            witness->symbols[i] = arc->symbol;
            states[i] = arc->source;
            states[i + 1] = arc->target;
        }
        witness->states[side != swapped] = states;
    }
    return PFSA_OK;
}

static pfsa_status show_ambiguity(pfsa_arena *arena, pfsa_arena *scratch, const pfsa_fsa *fsa,
                                  const pfsa_product *product, pfsa_witness *witness,
                                  pfsa_error *err) {
    walk w = {0};
    int32_t last = product->stopping_pair;
    if (last >= 0) {
        PFSA_TRY(walk_to(scratch, &w, product, NULL, last, err));
    } else {
        const pfsa_edge *edge = &product->edges[product->joining_edge];
        last = edge->target;
        PFSA_TRY(walk_to(scratch, &w, product, NULL, edge->source, err));
        PFSA_TRY(walk_add(scratch, &w, edge->arc[0], edge->arc[1], err));
        PFSA_TRY(walk_to_stop(scratch, &w, fsa, product->pairs[last].state[0], err));
    }
    return make_witness(arena, fsa, &w, product->pairs[last].state, false, witness, err);
}

/* The search for a cycle of the product whose two sides weigh differently. */
typedef struct twins {
    const pfsa_fsa *fsa;
    const pfsa_product *product;
    int32_t *component, *queue; /* [n_pairs] */
} twins;

static pfsa_status find_components(pfsa_arena *arena, twins *t, pfsa_error *err) {
    const pfsa_product *product = t->product;
    int32_t *targets;
    PFSA_ALLOC(arena, targets, (size_t)product->n_edges);
    for (int32_t e = 0; e < product->n_edges; e++)
        targets[e] = product->edges[e].target;
    pfsa_components components;
    PFSA_TRY(pfsa_components_find(arena, product->n_pairs, product->first_edge, targets,
                                  &components, err));
    t->component = components.of;
    return PFSA_OK;
}

enum { ROOT = -1, UNSEEN = -2 };

static pfsa_status new_tree(pfsa_arena *arena, const twins *t, int32_t **via, pfsa_error *err) {
    PFSA_ALLOC(arena, *via, (size_t)t->product->n_pairs);
    for (int32_t i = 0; i < t->product->n_pairs; i++)
        (*via)[i] = UNSEEN;
    return PFSA_OK;
}

static double log_ratio(const pfsa_fsa *fsa, const int32_t arcs[2]) {
    return log(fsa->arcs[arcs[0]].weight) - log(fsa->arcs[arcs[1]].weight);
}

/* Spans the component of `root` breadth first. Given potentials to fill, it returns the first edge
 * that disagrees with them; otherwise, or if none does, -1. */
static int32_t span(const twins *t, int32_t root, int32_t *via, double *potential) {
    const pfsa_product *product = t->product;
    via[root] = ROOT;
    t->queue[0] = root;
    for (int32_t head = 0, n = 1; head < n; head++) {
        int32_t u = t->queue[head];
        for (int32_t e = (int32_t)product->first_edge[u]; (size_t)e < product->first_edge[u + 1];
             e++) {
            int32_t v = product->edges[e].target;
            if (t->component[v] != t->component[root])
                continue;
            double level = potential ? potential[u] + log_ratio(t->fsa, product->edges[e].arc) : 0;
            if (via[v] == UNSEEN) {
                via[v] = e;
                t->queue[n++] = v;
                if (potential)
                    potential[v] = level;
            } else if (potential && fabs(level - potential[v]) > PFSA_LOOP_TOLERANCE) {
                return e;
            }
        }
    }
    return -1;
}

/* `edge` and the tree are two ways from `root` to one pair with different ratios. Each makes a
 * loop with the same way back, so one of the loops has a ratio other than 1. */
static pfsa_status show_loop(pfsa_arena *arena, pfsa_arena *scratch, const twins *t, int32_t root,
                             const int32_t *via, const pfsa_edge *edge, pfsa_witness *witness,
                             pfsa_error *err) {
    int32_t *back;
    PFSA_TRY(new_tree(scratch, t, &back, err));
    span(t, edge->target, back, NULL);
    walk walks[2] = {{0}, {0}};
    double sums[2] = {0, 0};
    for (int i = 0; i < 2; i++) {
        walk *w = &walks[i];
        PFSA_TRY(walk_to(scratch, w, t->product, NULL, root, err));
        witness->loop_at = w->length;
        PFSA_TRY(walk_to(scratch, w, t->product, via, i ? edge->source : edge->target, err));
        if (i)
            PFSA_TRY(walk_add(scratch, w, edge->arc[0], edge->arc[1], err));
        PFSA_TRY(walk_to(scratch, w, t->product, back, root, err));
        for (size_t step = witness->loop_at; step < w->length; step++)
            sums[i] += log_ratio(t->fsa, w->arcs[step]);
    }
    int best = fabs(sums[1]) > fabs(sums[0]);
    witness->ratio = exp(fabs(sums[best]));
    return make_witness(arena, t->fsa, &walks[best], t->product->pairs[root].state, sums[best] < 0,
                        witness, err);
}

/* An unambiguous automaton is sequential iff it has the twins property (Mohri, 1997). */
static pfsa_status check_twins(pfsa_arena *arena, pfsa_arena *scratch, const pfsa_fsa *fsa,
                               const pfsa_product *product, pfsa_structure *structure,
                               pfsa_error *err) {
    twins t = {.fsa = fsa, .product = product};
    int32_t *via;
    double *potential;
    PFSA_ALLOC(scratch, t.queue, (size_t)product->n_pairs);
    PFSA_ALLOC(scratch, potential, (size_t)product->n_pairs);
    PFSA_TRY(new_tree(scratch, &t, &via, err));
    PFSA_TRY(find_components(scratch, &t, err));
    for (int32_t root = 0; root < product->n_pairs; root++) {
        int32_t e = via[root] == UNSEEN ? span(&t, root, via, potential) : -1;
        if (e >= 0) {
            structure->sequential = PFSA_NO;
            return show_loop(arena, scratch, &t, root, via, &product->edges[e], &structure->witness,
                             err);
        }
    }
    return PFSA_OK;
}

pfsa_status pfsa_fsa_structure(pfsa_arena *arena, const pfsa_fsa *fsa, size_t max_steps,
                               pfsa_structure *structure, pfsa_error *err) {
    *structure = (pfsa_structure){.unambiguous = PFSA_YES, .sequential = PFSA_YES};
    if (fsa->deterministic)
        return PFSA_OK;
    pfsa_arena *scratch = pfsa_arena_child(arena);
    PFSA_NEED(scratch);
    pfsa_product product;
    PFSA_TRY(pfsa_product_build(scratch, fsa, max_steps, &product, err));
    if (product.whole) {
        PFSA_TRY(check_twins(arena, scratch, fsa, &product, structure, err));
    } else if (product.stopping_pair >= 0 || product.joining_edge >= 0) {
        structure->unambiguous = PFSA_NO;
        structure->sequential = PFSA_UNKNOWN;
        PFSA_TRY(show_ambiguity(arena, scratch, fsa, &product, &structure->witness, err));
    } else {
        structure->unambiguous = structure->sequential = PFSA_UNKNOWN;
    }
    pfsa_arena_free(scratch);
    return PFSA_OK;
}

/* The names of items[0..count), between spaces. */
static const char *spell(pfsa_arena *arena, const pfsa_names *names, const int32_t *items,
                         size_t count) {
    size_t size = 1;
    for (size_t i = 0; i < count; i++)
        size += strlen(names->name[items[i]]) + 1;
    char *text = pfsa_arena_alloc(arena, size, 1), *end = text;
    for (size_t i = 0; text && i < count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), names->name[items[i]]);
    return text ? text : "";
}

const char *pfsa_structure_explain(pfsa_arena *arena, const pfsa_fsa *fsa,
                                   const pfsa_structure *structure) {
    const pfsa_witness *w = &structure->witness;
    if (structure->unambiguous == PFSA_NO)
        return pfsa_text_format(arena, "the string '%s' has the paths '%s' and '%s'",
                                spell(arena, &fsa->symbols, w->symbols, w->length),
                                spell(arena, &fsa->states, w->states[0], w->length + 1),
                                spell(arena, &fsa->states, w->states[1], w->length + 1));
    if (structure->sequential != PFSA_NO)
        return NULL;
    return pfsa_text_format(
        arena, "after '%s', the loop '%s' weighs %.9g times as much at '%s' as at '%s'",
        spell(arena, &fsa->symbols, w->symbols, w->loop_at),
        spell(arena, &fsa->symbols, w->symbols + w->loop_at, w->length - w->loop_at), w->ratio,
        fsa->states.name[w->states[0][w->loop_at]], fsa->states.name[w->states[1][w->loop_at]]);
}

static double surprise(double p) {
    return p > 0 ? -p * log(p) : 0;
}

double pfsa_fsa_path_entropy(const pfsa_fsa *fsa, const double *visits) {
    double entropy = 0;
    for (int32_t q = 0; q < fsa->n_states; q++) {
        if (!fsa->reachable[q])
            continue;
        /* The likeliest choice may round to 1: take its logarithm from the mass of the others. */
        double top = fsa->stop[q], others = 0, sum = 0;
        for (int32_t a = fsa->first_arc[q]; a < fsa->first_arc[q + 1]; a++) {
            double lesser = fmin(top, fsa->arcs[a].weight);
            top = fmax(top, fsa->arcs[a].weight);
            others += lesser;
            sum += surprise(lesser);
        }
        entropy += surprise(fsa->start[q]) + visits[q] * (sum - top * log1p(-others));
    }
    return entropy;
}
