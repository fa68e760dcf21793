/* Operations on single rows and elements. Memory bounds them, so a thread starts several loads
 * before it uses the first. */
#ifndef PFSA_OPS_CUDA_ROWS_H
#define PFSA_OPS_CUDA_ROWS_H

#include "ops/cuda/block.h"

enum { STRIDE = 4 * THREADS }; /* floats in a quad for each thread */

ROUTINE void move(const pfsa_move_args *args) {
    pfsa_move_args a = *args;
    size_t quads = ((uintptr_t)a.to | (uintptr_t)a.from) % 16 ? 0 : a.size / 16;
    SHARE (i, quads)
        store_aligned((float *)a.to + 4 * i,
                      a.from ? load_aligned((const float *)a.from + 4 * i) : splat(0));
    SHARE (i, a.size - 16 * quads)
        a.to[16 * quads + i] = a.from ? a.from[16 * quads + i] : 0;
}

ROUTINE void copy(const pfsa_copy_args *args) {
    pfsa_copy_args a = *args;
    for (size_t at = 4 * thread_index(); at < a.count; at += 4 * STRIDE) {
        quad x[4];
        EACH (j, 4)
            x[j] = load(a.x, at + j * STRIDE, left_of(at + j * STRIDE, a.count));
        EACH (j, 4) {
            size_t i = at + j * STRIDE;
            store(a.y, i, left_of(i, a.count), dropped(x[j], a.drop, i));
        }
    }
}

ROUTINE void embed(const pfsa_embed_args *args) {
    pfsa_embed_args a = *args;
    size_t w = a.width;
    for (int r = thread_index() / TEAM; r < a.rows; r += TEAMS) {
        size_t id = a.ids[r], position = a.offsets ? a.positions[r] : 0;
        TEAM_SHARE (i, a.width) {
            quad y = load(a.offsets, position * w + i, a.offsets ? a.width - i : 0);
            add_scaled(&y, a.scale, load(a.table, id * w + i, a.width - i));
            store(a.y, r * w + i, a.width - i, dropped(y, a.drop, r * w + i));
        }
    }
}

/* Without atomics: each quad of the table has one thread, which adds its rows in order. */
ROUTINE void embed_backward(const pfsa_embed_backward_args *args) {
    pfsa_embed_backward_args a = *args;
    size_t w = a.width;
    for (int first = 0; first < a.width; first += STRIDE) {
        split s = split_sums(least(quads_in(a.width - first), THREADS));
        int column = first + 4 * s.quad, count = a.width - column, mask = 0;
        while (2 * mask + 1 < s.slices)
            mask = 2 * mask + 1;
        for (int r = 0; s.slice <= mask && r < a.rows; r++) {
            if ((a.ids[r] & mask) != s.slice)
                continue;
            size_t from = r * w + column, to = a.ids[r] * w + column;
            quad sum = load(a.dtable, to, count);
            add_scaled(&sum, a.scale, dropped(load(a.dy, from, count), a.drop, from));
            store(a.dtable, to, count, sum);
        }
    }
}

/* In what follows, a team past the last row has a row of width 0, as it must meet each barrier. */

ROUTINE void layer_norm(const pfsa_norm_args *args) {
    pfsa_norm_args a = *args;
    for (int first = 0; first < a.rows; first += TEAMS) {
        size_t r = first + thread_index() / TEAM, at = r * a.width;
        int w = r < (size_t)a.rows ? a.width : 0;
        float sum = 0, squares = 0;
        TEAM_SHARE (i, w) {
            quad x = load(a.x, at + i, w - i);
            EACH (k, 4)
                sum += x.v[k];
        }
        float mean = team_sum(sum) / (float)a.width;
        TEAM_SHARE (i, w) {
            quad x = load(a.x, at + i, w - i);
            EACH (k, 4)
                squares += i + k < w ? (x.v[k] - mean) * (x.v[k] - mean) : 0;
        }
        float scale = 1 / sqrtf(team_sum(squares) / (float)a.width + PFSA_NORM_EPSILON);
        TEAM_SHARE (i, w) {
            quad x = load(a.x, at + i, w - i), gain = load(a.gain, i, w - i);
            quad y = load(a.bias, i, w - i);
            EACH (k, 4)
                y.v[k] += gain.v[k] * ((x.v[k] - mean) * scale);
            store(a.y, at + i, w - i, y);
        }
        if (w && thread_index() % TEAM < 2)
            a.moments[2 * r + thread_index() % TEAM] = thread_index() % TEAM ? scale : mean;
    }
}

ROUTINE void layer_norm_backward(const pfsa_norm_backward_args *args) {
    sum_rows(args->rows, args->width, args->dy, args->x, args->moments, args->dgain);
    sum_rows(args->rows, args->width, args->dy, NULL, NULL, args->dbias);
    pfsa_norm_backward_args a = *args;
    for (int first = 0; first < a.rows; first += TEAMS) {
        size_t r = first + thread_index() / TEAM, at = r * a.width;
        int w = r < (size_t)a.rows ? a.width : 0;
        float mean = w ? a.moments[2 * r] : 0, scale = w ? a.moments[2 * r + 1] : 0;
        float shift = 0, slope = 0; /* the means of dunit, and of dunit * unit */
        TEAM_SHARE (i, w) {
            quad x = load(a.x, at + i, w - i), dy = load(a.dy, at + i, w - i);
            quad gain = load(a.gain, i, w - i);
            EACH (k, 4) {
                shift += dy.v[k] * gain.v[k];
                slope += dy.v[k] * gain.v[k] * ((x.v[k] - mean) * scale);
            }
        }
        shift = team_sum(shift) / (float)a.width;
        slope = team_sum(slope) / (float)a.width;
        TEAM_SHARE (i, w) {
            quad x = load(a.x, at + i, w - i), dy = load(a.dy, at + i, w - i);
            quad gain = load(a.gain, i, w - i);
            quad dx = load(a.dresidual, at + i, a.dresidual ? w - i : 0);
            EACH (k, 4)
                dx.v[k] += scale * (dy.v[k] * gain.v[k] - shift - (x.v[k] - mean) * scale * slope);
            store(a.dx, at + i, w - i, dx);
        }
    }
}

ROUTINE void loss(const pfsa_loss_args *args) {
    pfsa_loss_args a = *args;
    int member = thread_index() % TEAM;
    double total = 0;
    for (int first = 0; first < a.rows; first += TEAMS) {
        size_t r = first + thread_index() / TEAM, at = r * a.classes;
        int classes = r < (size_t)a.rows ? a.classes : 0, target = classes ? a.targets[r] : 0;
        float high = -INFINITY, sum = 0;
        for (int i = member; i < classes; i += TEAM)
            high = fmaxf(high, a.logits[at + i]);
        high = team_max(high);
        for (int i = member; i < classes; i += TEAM)
            sum += expf(a.logits[at + i] - high);
        float log_sum = logf(team_sum(sum));
        for (int i = member; i < classes; i += TEAM) {
            float p = a.laws ? a.laws[(size_t)target * classes + i] : (float)(i == target);
            float log_q = a.logits[at + i] - high - log_sum;
            total -= p * log_q;
            a.logits[at + i] = a.scale * (expf(log_q) - p);
        }
    }
    total = block_sum(total);
    if (thread_index() == 0)
        *a.total += total;
}

INLINE float l2_norm(const float *x, size_t count) {
    double total = 0;
    for (size_t at = 4 * thread_index(); at < count; at += 8 * STRIDE) {
        quad terms[8];
        float sum = 0;
        EACH (j, 8)
            terms[j] = load(x, at + j * STRIDE, left_of(at + j * STRIDE, count));
        EACH (j, 8)
            EACH (k, 4)
                sum += terms[j].v[k] * terms[j].v[k];
        total += sum;
    }
    return sqrtf((float)block_sum(total));
}

ROUTINE void adam(const pfsa_adam_args *args) {
    float norm = l2_norm(args->gradient, args->count);
    pfsa_adam_args a = *args;
    float scale = a.clip > 0 ? fminf(1, a.clip / (norm + 1e-6f)) : 1;
    if (thread_index() == 0)
        *a.norm = norm;
    for (size_t at = 4 * thread_index(); at < a.count; at += 2 * STRIDE) {
        quad gradient[2], mean[2], square[2], value[2];
        EACH (j, 2) {
            size_t i = at + j * STRIDE;
            gradient[j] = load(a.gradient, i, left_of(i, a.count));
            mean[j] = load(a.mean, i, left_of(i, a.count));
            square[j] = load(a.square, i, left_of(i, a.count));
            value[j] = load(a.value, i, left_of(i, a.count));
        }
        EACH (j, 2) {
            EACH (k, 4) {
                float g = scale * gradient[j].v[k];
                mean[j].v[k] += (float)(1 - PFSA_ADAM_BETA1) * (g - mean[j].v[k]);
                square[j].v[k] += (float)(1 - PFSA_ADAM_BETA2) * (g * g - square[j].v[k]);
                value[j].v[k] -= a.rate * mean[j].v[k] / (sqrtf(square[j].v[k]) + a.epsilon);
            }
            size_t i = at + j * STRIDE;
            store(a.mean, i, left_of(i, a.count), mean[j]);
            store(a.square, i, left_of(i, a.count), square[j]);
            store(a.value, i, left_of(i, a.count), value[j]);
        }
    }
}

#endif
