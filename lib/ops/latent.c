#include "ops/latent.h"

#include <math.h>
#include <string.h>

/* Several times faster than tanhf, and within 2e-7 of it. */
void pfsa_latent_tanh(float *x, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float e = expf(-2 * fabsf(x[i]));
        x[i] = copysignf((1 - e) / (1 + e), x[i]);
    }
}

void pfsa_latent_tanh_backward(const float *y, float *dy, size_t count) {
    for (size_t i = 0; i < count; i++)
        dy[i] *= 1 - y[i] * y[i];
}

void pfsa_latent_softmax(const pfsa_laws *laws) {
    size_t n = laws->classes;
    for (size_t r = 0; r < laws->rows; r++) {
        float *logs = laws->log + r * n, *probs = laws->prob + r * n;
        float top = logs[0], sum = 0;
        for (size_t k = 1; k < n; k++)
            top = logs[k] > top ? logs[k] : top;
        for (size_t k = 0; k < n; k++)
            sum += probs[k] = expf(logs[k] - top);
        float log_sum = logf(sum), scale = 1 / sum;
        for (size_t k = 0; k < n; k++) {
            logs[k] = logs[k] - top - log_sum;
            probs[k] *= scale;
        }
    }
    memset(laws->dlog, 0, laws->rows * n * sizeof *laws->dlog);
}

void pfsa_latent_softmax_backward(const pfsa_laws *laws) {
    size_t n = laws->classes;
    for (size_t r = 0; r < laws->rows; r++) {
        float *dlog = laws->dlog + r * n, sum = 0;
        for (size_t k = 0; k < n; k++)
            sum += dlog[k];
        for (size_t k = 0; k < n; k++)
            dlog[k] -= laws->prob[r * n + k] * sum;
    }
}

void pfsa_latent_expect(const pfsa_elbo_args *args, pfsa_elbo *elbo) {
    const pfsa_laws *posterior = args->posterior, *prior = args->prior, *emission = args->emission;
    size_t latents = posterior->classes;
    for (pfsa_link *link = args->links; link < args->links + args->n_links; link++) {
        float prior_part = 0, emission_part = 0;
        for (size_t k = 0; k < latents; k++) {
            size_t at = (size_t)link->position * latents + k;
            size_t latent = (size_t)link->past * latents + k;
            size_t symbol = latent * emission->classes + (size_t)link->symbol;
            float q = posterior->prob[at], mass = link->weight * q;
            if (q == 0)
                continue;
            prior_part += q * prior->log[latent];
            emission_part += q * emission->log[symbol];
            prior->dlog[latent] -= mass;
            emission->dlog[symbol] -= mass;
            if (posterior->dlog)
                posterior->dlog[at] -= mass * (prior->log[latent] + emission->log[symbol]);
        }
        link->score = prior_part + emission_part;
        elbo->regularisation -= (double)link->weight * prior_part;
        elbo->reconstruction -= (double)link->weight * emission_part;
    }
}

void pfsa_latent_entropy(const pfsa_laws *posterior, const float *weights, float scale,
                         pfsa_elbo *elbo) {
    size_t n = posterior->classes;
    for (size_t r = 0; r < posterior->rows; r++) {
        float sum = 0;
        for (size_t at = r * n; at < (r + 1) * n; at++) {
            float q = posterior->prob[at], term = q == 0 ? 0 : q * posterior->log[at];
            sum += term;
            posterior->dlog[at] += scale * weights[r] * (term + q);
        }
        elbo->regularisation += (double)weights[r] * sum;
    }
}
