/* The reference back end: operations on single rows and elements. Written to be read, not run. */
#include <math.h>

#include "ops/backends.h"

static void copy(pfsa_ops *ops, const pfsa_copy_args *a) {
    (void)ops;
    for (size_t i = 0; i < a->count; i++)
        a->y[i] = a->x[i] * pfsa_dropout_factor(a->drop, (uint32_t)i);
}

static void embed(pfsa_ops *ops, const pfsa_embed_args *a) {
    (void)ops;
    size_t rows = a->rows, width = a->width;
    for (size_t r = 0; r < rows; r++)
        for (size_t i = 0; i < width; i++) {
            float x = a->scale * a->table[a->ids[r] * width + i];
            if (a->offsets)
                x += a->offsets[a->positions[r] * width + i];
            a->y[r * width + i] = x * pfsa_dropout_factor(a->drop, (uint32_t)(r * width + i));
        }
}

static void embed_backward(pfsa_ops *ops, const pfsa_embed_backward_args *a) {
    (void)ops;
    size_t rows = a->rows, width = a->width;
    for (size_t r = 0; r < rows; r++)
        for (size_t i = 0; i < width; i++) {
            float factor = a->scale * pfsa_dropout_factor(a->drop, (uint32_t)(r * width + i));
            a->dtable[a->ids[r] * width + i] += factor * a->dy[r * width + i];
        }
}

static void linear(pfsa_ops *ops, const pfsa_linear_args *a) {
    (void)ops;
    size_t rows = a->rows, in = a->in, out = a->out;
    for (size_t r = 0; r < rows; r++)
        for (size_t o = 0; o < out; o++) {
            size_t at = r * out + o;
            double y = pfsa_reference_dot(a->x + r * in, 1, a->weight + o * in, 1, in);
            y += a->bias ? a->bias[o] : 0;
            if (a->relu && y < 0)
                y = 0;
            y *= pfsa_dropout_factor(a->drop, (uint32_t)at);
            a->y[at] = (float)(y + (a->residual ? a->residual[at] : 0));
        }
}

static void linear_backward(pfsa_ops *ops, const pfsa_linear_backward_args *a) {
    (void)ops;
    size_t rows = a->rows, in = a->in, out = a->out;
    const float one = 1;
    for (size_t o = 0; a->dbias && o < out; o++)
        a->dbias[o] = (float)pfsa_reference_dot(a->dy + o, out, &one, 0, rows);
    for (size_t o = 0; a->dweight && o < out; o++)
        for (size_t i = 0; i < in; i++)
            a->dweight[o * in + i] = (float)pfsa_reference_dot(a->dy + o, out, a->x + i, in, rows);
    for (size_t r = 0; a->dx && r < rows; r++)
        for (size_t i = 0; i < in; i++) {
            double dx = pfsa_reference_dot(a->dy + r * out, 1, a->weight + i, in, out);
            if (a->relu_scale != 0)
                dx = a->x[r * in + i] > 0 ? dx * a->relu_scale : 0;
            a->dx[r * in + i] = (float)dx;
        }
}

static void norm(pfsa_ops *ops, const pfsa_norm_args *a) {
    (void)ops;
    size_t rows = a->rows, width = a->width;
    for (size_t r = 0; r < rows; r++) {
        const float *x = a->x + r * width;
        double mean = 0, variance = 0;
        for (size_t i = 0; i < width; i++)
            mean += x[i] / (double)width;
        for (size_t i = 0; i < width; i++)
            variance += (x[i] - mean) * (x[i] - mean) / (double)width;
        double scale = 1 / sqrt(variance + PFSA_NORM_EPSILON);
        for (size_t i = 0; i < width; i++)
            a->y[r * width + i] = (float)(a->gain[i] * (x[i] - mean) * scale + a->bias[i]);
        a->moments[2 * r] = (float)mean;
        a->moments[2 * r + 1] = (float)scale;
    }
}

static void norm_backward(pfsa_ops *ops, const pfsa_norm_backward_args *a) {
    (void)ops;
    size_t rows = a->rows, width = a->width;
    for (size_t i = 0; i < width; i++)
        a->dgain[i] = a->dbias[i] = 0;
    for (size_t r = 0; r < rows; r++) {
        const float *x = a->x + r * width, *dy = a->dy + r * width;
        double mean = a->moments[2 * r], scale = a->moments[2 * r + 1];
        double shift = 0, slope = 0; /* the means of dunit, and of dunit * unit */
        for (size_t i = 0; i < width; i++) {
            double unit = (x[i] - mean) * scale;
            shift += dy[i] * a->gain[i] / (double)width;
            slope += dy[i] * a->gain[i] * unit / (double)width;
            a->dgain[i] += (float)(dy[i] * unit);
            a->dbias[i] += dy[i];
        }
        for (size_t i = 0; i < width; i++) {
            double dx = scale * (dy[i] * a->gain[i] - shift - (x[i] - mean) * scale * slope);
            a->dx[r * width + i] = (float)(dx + (a->dresidual ? a->dresidual[r * width + i] : 0));
        }
    }
}

static void loss(pfsa_ops *ops, const pfsa_loss_args *a) {
    (void)ops;
    size_t rows = a->rows, classes = a->classes;
    for (size_t r = 0; r < rows; r++) {
        float *logits = a->logits + r * classes;
        size_t target = a->targets[r];
        double high = -INFINITY, sum = 0;
        for (size_t i = 0; i < classes; i++)
            high = fmax(high, logits[i]);
        for (size_t i = 0; i < classes; i++)
            sum += exp(logits[i] - high);
        for (size_t i = 0; i < classes; i++) {
            double p = a->laws ? a->laws[target * classes + i] : (float)(i == target);
            double log_q = logits[i] - high - log(sum);
            *a->total -= p * log_q;
            logits[i] = (float)(a->scale * (exp(log_q) - p));
        }
    }
}

static void adam(pfsa_ops *ops, const pfsa_adam_args *a) {
    (void)ops;
    *a->norm = (float)sqrt(pfsa_reference_dot(a->gradient, 1, a->gradient, 1, a->count));
    double scale = a->clip > 0 ? fmin(1, a->clip / (*a->norm + 1e-6)) : 1;
    for (size_t i = 0; i < a->count; i++) {
        double g = scale * a->gradient[i];
        a->mean[i] += (float)((1 - PFSA_ADAM_BETA1) * (g - a->mean[i]));
        a->square[i] += (float)((1 - PFSA_ADAM_BETA2) * (g * g - a->square[i]));
        a->value[i] -= a->rate * a->mean[i] / (sqrtf(a->square[i]) + a->epsilon);
    }
}

void pfsa_ops_use_reference(pfsa_ops *ops) {
    ops->copy = copy;
    ops->embed = embed;
    ops->embed_backward = embed_backward;
    ops->linear = linear;
    ops->linear_backward = linear_backward;
    ops->norm = norm;
    ops->norm_backward = norm_backward;
    ops->loss = loss;
    ops->adam = adam;
    pfsa_ops_use_reference_layers(ops);
}
