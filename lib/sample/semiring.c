#include "pfsa/semiring.h"

#include "base/logsum.h"
#include "sample/event.h"

#include <string.h>

#define MAX_ORDER 1000000
#define MAX_MATRIX_BYTES 0x1p32

struct pfsa_semiring {
    bool logs;
    size_t order;
};

static double zero(bool logs) {
    return logs ? -INFINITY : 0;
}

static double plus(bool logs, double a, double b) {
    return logs ? pfsa_log_add(a, b) : a + b;
}

static double times(bool logs, double a, double b) {
    return logs ? a + b : a * b;
}

/* 1 / (1 - a). */
static double star(bool logs, double a) {
    return logs ? -log(-expm1(a)) : 1 / (1 - a);
}

pfsa_status pfsa_semiring_new(pfsa_arena *arena, pfsa_semiring_base base, size_t order,
                              const pfsa_semiring **ring, pfsa_error *err) {
    if (order < 1 || order > MAX_ORDER)
        return pfsa_fail(err, PFSA_EUSAGE, "a semiring's order must be in 1..%d", MAX_ORDER);
    if (base != PFSA_SEMIRING_REAL && base != PFSA_SEMIRING_LOG)
        return pfsa_fail(err, PFSA_EUSAGE, "a semiring's base must be the real or the log one");
    pfsa_semiring made = {base == PFSA_SEMIRING_LOG, order};
    PFSA_NEED(*ring = pfsa_arena_copy(arena, &made, 1, sizeof made));
    return PFSA_OK;
}

void pfsa_semiring_lift(const pfsa_semiring *ring, double weight, size_t count, double *out) {
    for (size_t n = 0; n <= ring->order; n++)
        out[n] = zero(ring->logs);
    out[count < ring->order ? count : ring->order] = ring->logs ? log(weight) : weight;
}

void pfsa_semiring_sum(const pfsa_semiring *ring, const double *a, const double *b, double *out) {
    for (size_t n = 0; n <= ring->order; n++)
        out[n] = plus(ring->logs, a[n], b[n]);
}

/* The sum of a[i] * b[n - i] over i in from..n. */
static double convolve_at(bool logs, const double *a, const double *b, size_t from, size_t n) {
    double sum = zero(logs);
    if (logs)
        for (size_t i = from; i <= n; i++)
            sum = pfsa_log_add(sum, a[i] + b[n - i]);
    else
        for (size_t i = from; i <= n; i++)
            sum += a[i] * b[n - i];
    return sum;
}

/* The sum of a[i] * b[j] over i <= last and i + j >= N. */
static double overflow(const pfsa_semiring *ring, const double *a, const double *b, size_t last) {
    double sum = zero(ring->logs), rest = zero(ring->logs);
    for (size_t i = 0; i <= last; i++) {
        rest = plus(ring->logs, rest, b[ring->order - i]);
        sum = plus(ring->logs, sum, times(ring->logs, a[i], rest));
    }
    return sum;
}

void pfsa_semiring_product(const pfsa_semiring *ring, const double *a, const double *b,
                           double *out) {
    for (size_t n = 0; n < ring->order; n++)
        out[n] = convolve_at(ring->logs, a, b, 0, n);
    out[ring->order] = overflow(ring, a, b, ring->order);
}

/* Solves x = 1 + a x, bin by bin. */
pfsa_status pfsa_semiring_star(const pfsa_semiring *ring, const double *a, double *out,
                               pfsa_error *err) {
    bool logs = ring->logs;
    double total = zero(logs);
    for (size_t n = 0; n <= ring->order; n++)
        total = plus(logs, total, a[n]);
    if (!(total < (logs ? 0 : 1)))
        return pfsa_fail(err, PFSA_EDATA, "no star: the weights sum to 1 or more");
    out[0] = star(logs, a[0]);
    for (size_t n = 1; n < ring->order; n++)
        out[n] = times(logs, out[0], convolve_at(logs, a, out, 1, n));
    out[ring->order] = times(logs, star(logs, total), overflow(ring, out, a, ring->order - 1));
    return PFSA_OK;
}

static void add_product(const pfsa_semiring *ring, const double *a, const double *b, double *sum,
                        double *scratch) {
    pfsa_semiring_product(ring, a, b, scratch);
    pfsa_semiring_sum(ring, sum, scratch, sum);
}

static void add_lifted(const pfsa_semiring *ring, double weight, int32_t count, double *sum,
                       double *scratch) {
    pfsa_semiring_lift(ring, weight, (size_t)count, scratch);
    pfsa_semiring_sum(ring, sum, scratch, sum);
}

/* After round k, an entry has the paths of one or more steps whose inner states are at most k. */
static pfsa_status close_matrix(pfsa_arena *arena, const pfsa_semiring *ring, double *matrix,
                                size_t n, pfsa_error *err) {
    size_t size = ring->order + 1, bytes = size * sizeof *matrix;
    double *factor, *scratch;
    PFSA_ALLOC(arena, factor, size);
    PFSA_ALLOC(arena, scratch, size);
    for (size_t k = 0; k < n; k++) {
        double *pivot_row = matrix + k * n * size;
        PFSA_TRY(pfsa_semiring_star(ring, pivot_row + k * size, factor, err));
        for (size_t j = 0; j < n; j++) {
            pfsa_semiring_product(ring, factor, pivot_row + j * size, scratch);
            memcpy(pivot_row + j * size, scratch, bytes);
        }
        for (size_t i = 0; i < n; i++) {
            double *row = matrix + i * n * size;
            memcpy(factor, row + k * size, bytes);
            for (size_t j = 0; i != k && j < n; j++)
                add_product(ring, factor, pivot_row + j * size, row + j * size, scratch);
        }
    }
    for (size_t i = 0; i < n; i++)
        add_lifted(ring, 1, 0, matrix + (i * n + i) * size, scratch);
    return PFSA_OK;
}

pfsa_status pfsa_semiring_closure(const pfsa_semiring *ring, double *matrix, size_t n,
                                  pfsa_error *err) {
    pfsa_arena *arena = pfsa_arena_new();
    PFSA_NEED(arena);
    pfsa_status status = close_matrix(arena, ring, matrix, n, err);
    pfsa_arena_free(arena);
    return status;
}

static pfsa_status push_weights(pfsa_arena *arena, const pfsa_semiring *ring,
                                const pfsa_event *event, double *of_string, double *of_states,
                                pfsa_error *err) {
    const pfsa_fsa *fsa = event->fsa;
    size_t n = (size_t)fsa->n_states, size = ring->order + 1;
    double *matrix, *lifted, *scratch;
    PFSA_ALLOC(arena, matrix, n * n * size);
    PFSA_ALLOC(arena, lifted, size);
    PFSA_ALLOC(arena, scratch, size);
    if (!of_states)
        PFSA_ALLOC(arena, of_states, n * size);
    for (size_t i = 0; i < n * n; i++)
        pfsa_semiring_lift(ring, 0, 0, matrix + i * size);
    for (int32_t i = 0; i < fsa->n_arcs; i++) {
        const pfsa_arc *arc = &fsa->arcs[i];
        if (fsa->reachable[arc->source])
            add_lifted(ring, arc->weight, event->arc[i],
                       matrix + ((size_t)arc->source * n + (size_t)arc->target) * size, scratch);
    }
    PFSA_TRY(close_matrix(arena, ring, matrix, n, err));
    pfsa_semiring_lift(ring, 0, 0, of_string);
    for (size_t q = 0; q < n; q++) {
        double *own = of_states + q * size;
        pfsa_semiring_lift(ring, 0, 0, own);
        for (size_t r = 0; fsa->reachable[q] && r < n; r++) {
            pfsa_semiring_lift(ring, fsa->stop[r], (size_t)event->stop[r], lifted);
            add_product(ring, matrix + (q * n + r) * size, lifted, own, scratch);
        }
        pfsa_semiring_lift(ring, fsa->start[q], (size_t)event->start[q], lifted);
        add_product(ring, lifted, own, of_string, scratch);
    }
    return PFSA_OK;
}

pfsa_status pfsa_semiring_bins(const pfsa_semiring *ring, const pfsa_event *event,
                               double *of_string, double *of_states, pfsa_error *err) {
    double n = event->fsa->n_states;
    if (n * n * (double)(ring->order + 1) * sizeof(double) > MAX_MATRIX_BYTES)
        return pfsa_fail(err, PFSA_ELIMIT,
                         "Lehmann's algorithm at order %zu on %.0f states would pass the limit of "
                         "4 GiB; use pfsa_bins_new",
                         ring->order, n);
    pfsa_arena *arena = pfsa_arena_new();
    PFSA_NEED(arena);
    pfsa_status status = push_weights(arena, ring, event, of_string, of_states, err);
    pfsa_arena_free(arena);
    return status;
}
