#include "fsa/forward.h"

#include "base/logsum.h"

pfsa_status pfsa_forward_init(pfsa_arena *arena, const pfsa_fsa *fsa, pfsa_forward *forward,
                              pfsa_error *err) {
    size_t n = (size_t)fsa->n_states;
    *forward = (pfsa_forward){.fsa = fsa};
    PFSA_ALLOC(arena, forward->state, n);
    PFSA_ALLOC(arena, forward->log_share, n);
    PFSA_ALLOC(arena, forward->starts, n);
    PFSA_ALLOC(arena, forward->next_state, n);
    PFSA_ALLOC(arena, forward->pending, n);
    for (int32_t q = 0; q < fsa->n_states; q++) {
        forward->pending[q] = -INFINITY;
        if (fsa->start[q] > 0)
            forward->starts[forward->n_starts++] = q;
    }
    pfsa_forward_reset(forward);
    return PFSA_OK;
}

void pfsa_forward_reset(pfsa_forward *forward) {
    forward->n_active = forward->n_starts;
    forward->log_prefix = 0;
    for (int32_t i = 0; i < forward->n_starts; i++) {
        forward->state[i] = forward->starts[i];
        forward->log_share[i] = log(forward->fsa->start[forward->starts[i]]);
    }
}

void pfsa_forward_step(pfsa_forward *forward, int32_t symbol) {
    const pfsa_fsa *fsa = forward->fsa;
    double *pending = forward->pending, total = -INFINITY; /* pending is all -inf between steps */
    int32_t n = 0;
    for (int32_t i = 0; i < forward->n_active; i++) {
        for (int32_t a = pfsa_fsa_find_arc(fsa, forward->state[i], symbol); a >= 0;
             a = pfsa_fsa_next_arc(fsa, a)) {
            int32_t r = fsa->arcs[a].target;
            if (pending[r] == -INFINITY)
                forward->next_state[n++] = r;
            pending[r] = pfsa_log_add(pending[r], forward->log_share[i] + log(fsa->arcs[a].weight));
        }
    }
    for (int32_t i = 0; i < n; i++)
        total = pfsa_log_add(total, pending[forward->next_state[i]]);
    for (int32_t i = 0; i < n; i++) {
        int32_t r = forward->state[i] = forward->next_state[i];
        forward->log_share[i] = pending[r] - total;
        pending[r] = -INFINITY;
    }
    forward->n_active = n;
    forward->log_prefix += total;
}

void pfsa_forward_read(pfsa_forward *forward, const int32_t *symbols, size_t length) {
    pfsa_forward_reset(forward);
    for (size_t i = 0; i < length; i++)
        pfsa_forward_step(forward, symbols[i]);
}

void pfsa_forward_law(const pfsa_forward *forward, double *law) {
    const pfsa_fsa *fsa = forward->fsa;
    for (int32_t s = 0; s <= fsa->n_symbols; s++)
        law[s] = 0;
    for (int32_t i = 0; i < forward->n_active; i++) {
        int32_t q = forward->state[i];
        double share = exp(forward->log_share[i]);
        law[fsa->n_symbols] += share * fsa->stop[q];
        for (int32_t a = fsa->first_arc[q]; a < fsa->first_arc[q + 1]; a++)
            law[fsa->arcs[a].symbol] += share * fsa->arcs[a].weight;
    }
}

static double log_stop(const pfsa_forward *forward) {
    double total = -INFINITY;
    for (int32_t i = 0; i < forward->n_active; i++)
        total =
            pfsa_log_add(total, forward->log_share[i] + log(forward->fsa->stop[forward->state[i]]));
    return total;
}

void pfsa_forward_log_law(const pfsa_forward *forward, double *log_law) {
    const pfsa_fsa *fsa = forward->fsa;
    for (int32_t s = 0; s < fsa->n_symbols; s++)
        log_law[s] = -INFINITY;
    log_law[fsa->n_symbols] = log_stop(forward);
    for (int32_t i = 0; i < forward->n_active; i++) {
        int32_t q = forward->state[i];
        for (int32_t a = fsa->first_arc[q]; a < fsa->first_arc[q + 1]; a++) {
            double *entry = &log_law[fsa->arcs[a].symbol];
            *entry = pfsa_log_add(*entry, forward->log_share[i] + log(fsa->arcs[a].weight));
        }
    }
}

double pfsa_forward_log_prob(const pfsa_forward *forward) {
    return forward->log_prefix + log_stop(forward);
}
