/* Unchecked automata: building, copying, reachability and trimming. */
#include <math.h>

#include "base/text.h"
#include "fsa/fsa.h"

pfsa_status pfsa_builder_new(pfsa_arena *arena, pfsa_builder **builder, pfsa_error *err) {
    PFSA_ALLOC(arena, *builder, 1);
    (*builder)->arena = arena;
    return PFSA_OK;
}

pfsa_status pfsa_builder_add_state(pfsa_builder *builder, const char *name, int32_t *state,
                                   pfsa_error *err) {
    pfsa_draft *draft = &builder->draft;
    size_t room = (size_t)draft->states.count + 1;
    PFSA_GROW(builder->arena, draft->start, builder->start_capacity, room);
    PFSA_GROW(builder->arena, draft->stop, builder->stop_capacity, room);
    PFSA_TRY(pfsa_names_add(builder->arena, &draft->states, name, state, err));
    return pfsa_fsa_check_size((size_t)draft->states.count, (size_t)draft->symbols.count,
                               draft->n_arcs, err);
}

pfsa_status pfsa_weight_check(double weight, const char *what, const char *state, pfsa_error *err) {
    if (weight >= 0 && isfinite(weight))
        return PFSA_OK;
    return pfsa_fail(err, PFSA_EDATA, "state '%s': %s has the weight %s, which is no probability",
                     state, what, pfsa_text_real(weight).text);
}

pfsa_status pfsa_builder_add_start(pfsa_builder *builder, const char *state, double weight,
                                   pfsa_error *err) {
    int32_t q;
    PFSA_TRY(pfsa_weight_check(weight, "the start", state, err));
    PFSA_TRY(pfsa_builder_add_state(builder, state, &q, err));
    builder->draft.start[q] += weight;
    return PFSA_OK;
}

pfsa_status pfsa_builder_add_stop(pfsa_builder *builder, const char *state, double weight,
                                  pfsa_error *err) {
    int32_t q;
    PFSA_TRY(pfsa_weight_check(weight, "the stop", state, err));
    PFSA_TRY(pfsa_builder_add_state(builder, state, &q, err));
    builder->draft.stop[q] += weight;
    return PFSA_OK;
}

pfsa_status pfsa_builder_add_arc(pfsa_builder *builder, const char *source, const char *symbol,
                                 const char *target, double weight, pfsa_error *err) {
    pfsa_draft *draft = &builder->draft;
    pfsa_arc arc = {.weight = weight};
    PFSA_TRY(pfsa_weight_check(weight, "an arc", source, err));
    PFSA_TRY(pfsa_names_add(builder->arena, &draft->symbols, symbol, &arc.symbol, err));
    PFSA_TRY(pfsa_builder_add_state(builder, source, &arc.source, err));
    PFSA_TRY(pfsa_builder_add_state(builder, target, &arc.target, err));
    PFSA_GROW(builder->arena, draft->arcs, builder->arc_capacity, draft->n_arcs + 1);
    draft->arcs[draft->n_arcs++] = arc;
    return PFSA_OK;
}

pfsa_status pfsa_builder_finish(pfsa_builder *builder, const pfsa_fsa **fsa, pfsa_error *err) {
    pfsa_status status = pfsa_fsa_make(builder->arena, &builder->draft, fsa, err);
    *builder = (pfsa_builder){.arena = builder->arena}; /* the names are now the automaton's */
    return status;
}

pfsa_status pfsa_draft_from_fsa(pfsa_arena *arena, const pfsa_fsa *fsa, pfsa_draft *draft,
                                pfsa_error *err) {
    size_t n = (size_t)fsa->n_states;
    *draft = (pfsa_draft){fsa->states, fsa->symbols, .n_arcs = (size_t)fsa->n_arcs};
    PFSA_NEED(draft->start = pfsa_arena_copy(arena, fsa->start, n, sizeof(double)));
    PFSA_NEED(draft->stop = pfsa_arena_copy(arena, fsa->stop, n, sizeof(double)));
    PFSA_NEED(draft->arcs = pfsa_arena_copy(arena, fsa->arcs, draft->n_arcs, sizeof(pfsa_arc)));
    return PFSA_OK;
}

pfsa_status pfsa_draft_reach(pfsa_arena *arena, const pfsa_draft *draft, bool backward,
                             bool **marked, pfsa_error *err) {
    size_t n = (size_t)draft->states.count, n_waiting = 0;
    size_t *head, *next; /* each state's arcs, as a list of their numbers plus 1 */
    int32_t *waiting;
    pfsa_arena *scratch;
    PFSA_ALLOC(arena, *marked, n);
    PFSA_NEED(scratch = pfsa_arena_child(arena));
    PFSA_ALLOC(scratch, head, n);
    PFSA_ALLOC(scratch, next, draft->n_arcs);
    PFSA_ALLOC(scratch, waiting, n);
    for (size_t i = 0; i < draft->n_arcs; i++) {
        int32_t from = backward ? draft->arcs[i].target : draft->arcs[i].source;
        next[i] = head[from];
        head[from] = i + 1;
    }
    for (size_t q = 0; q < n; q++) {
        (*marked)[q] = (backward ? draft->stop : draft->start)[q] > 0;
        if ((*marked)[q])
            waiting[n_waiting++] = (int32_t)q;
    }
    while (n_waiting) {
        for (size_t i = head[waiting[--n_waiting]]; i; i = next[i - 1]) {
            const pfsa_arc *arc = &draft->arcs[i - 1];
            int32_t to = backward ? arc->source : arc->target;
            if (arc->weight > 0 && !(*marked)[to]) {
                (*marked)[to] = true;
                waiting[n_waiting++] = to;
            }
        }
    }
    pfsa_arena_free(scratch);
    return PFSA_OK;
}

pfsa_status pfsa_draft_trim(pfsa_arena *arena, pfsa_draft *draft, pfsa_error *err) {
    bool *reachable, *stops;
    int32_t *number;
    pfsa_names kept = {0};
    PFSA_TRY(pfsa_draft_reach(arena, draft, false, &reachable, err));
    PFSA_TRY(pfsa_draft_reach(arena, draft, true, &stops, err));
    PFSA_ALLOC(arena, number, (size_t)draft->states.count);
    for (int32_t q = 0; q < draft->states.count; q++) {
        number[q] = -1;
        if (!reachable[q] || !stops[q])
            continue;
        PFSA_TRY(pfsa_names_add(arena, &kept, draft->states.name[q], &number[q], err));
        draft->start[number[q]] = draft->start[q];
        draft->stop[number[q]] = draft->stop[q];
    }
    size_t n_arcs = 0;
    for (size_t i = 0; i < draft->n_arcs; i++) {
        pfsa_arc arc = draft->arcs[i];
        arc.source = number[arc.source];
        arc.target = number[arc.target];
        if (arc.source >= 0 && arc.target >= 0)
            draft->arcs[n_arcs++] = arc;
    }
    draft->states = kept;
    draft->n_arcs = n_arcs;
    return PFSA_OK;
}
