#include "base/random.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define GOLDEN 0x9e3779b97f4a7c15u

/* The output function of SplitMix64: a bijection in which every bit affects every other. */
static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

uint64_t pfsa_hash_int(uint64_t h, uint64_t value) {
    return mix(pfsa_rotate(h, 27) ^ mix(value + GOLDEN)) + GOLDEN;
}

uint64_t pfsa_hash_real(uint64_t h, double value) {
    uint64_t bits;
    value += 0.0; /* -0 is 0 */
    memcpy(&bits, &value, sizeof bits);
    return pfsa_hash_int(h, bits);
}

uint64_t pfsa_hash_bytes(uint64_t h, const void *bytes, size_t size) {
    const unsigned char *from = bytes;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        if (size - at >= 8)
            memcpy(&word, from + at, 8);
        else
            memcpy(&word, from + at, size - at);
        h = pfsa_hash_int(h, word);
    }
    return pfsa_hash_int(h, size);
}

uint64_t pfsa_hash_text(uint64_t h, const char *text) {
    return pfsa_hash_bytes(h, text, strlen(text));
}

pfsa_digits pfsa_hash_digits(uint64_t h) {
    pfsa_digits digits;
    snprintf(digits.text, sizeof digits.text, "%016" PRIx64, h);
    return digits;
}

pfsa_rng pfsa_rng_seed(uint64_t seed) {
    pfsa_rng rng;
    for (int i = 0; i < 4; i++)
        rng.s[i] = mix(seed += GOLDEN);
    return rng;
}

uint64_t pfsa_rng_below(pfsa_rng *rng, uint64_t n) {
    uint64_t mask = UINT64_MAX >> __builtin_clzll((n - 1) | 1), x;
    do
        x = pfsa_rng_next(rng) & mask;
    while (x >= n);
    return x;
}

/* The logarithm of a uniform number, which is never -inf. */
static double log_uniform(pfsa_rng *rng) {
    return log(1 - pfsa_rng_uniform(rng));
}

/* Box and Muller's method. */
double pfsa_rng_normal(pfsa_rng *rng) {
    double radius = sqrt(-2 * log_uniform(rng));
    return radius * cos(2 * M_PI * pfsa_rng_uniform(rng));
}

size_t pfsa_rng_pick(pfsa_rng *rng, const double *weights, size_t n) {
    double total = 0, sum = 0;
    for (size_t i = 0; i < n; i++)
        total += weights[i];
    double point = pfsa_rng_uniform(rng) * total;
    size_t last = 0;
    for (size_t i = 0; i < n && sum <= point; i++) {
        sum += weights[i];
        last = weights[i] > 0 ? i : last;
    }
    return last;
}

/* The logarithm of a Gamma(alpha) draw, by Marsaglia and Tsang's method. In logarithms because
 * draws with a small alpha underflow. */
static double log_gamma_draw(pfsa_rng *rng, double alpha) {
    double boost = alpha < 1 ? log_uniform(rng) / alpha : 0;
    double d = (alpha < 1 ? alpha + 1 : alpha) - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        double x = pfsa_rng_normal(rng), root = 1 + c * x, v = root * root * root;
        if (v > 0 && log_uniform(rng) < x * x / 2 + d * (1 - v + log(v)))
            return log(d * v) + boost;
    }
}

void pfsa_rng_dirichlet(pfsa_rng *rng, double alpha, double *weights, size_t n) {
    double high = -INFINITY, total = 0;
    for (size_t i = 0; i < n; i++) {
        weights[i] = log_gamma_draw(rng, alpha);
        high = fmax(high, weights[i]);
    }
    for (size_t i = 0; i < n; i++) {
        weights[i] = exp(weights[i] - high);
        total += weights[i];
    }
    for (size_t i = 0; i < n; i++)
        weights[i] = fmax(weights[i] / total, DBL_MIN);
}

void pfsa_rng_shuffle(pfsa_rng *rng, void *items, size_t n, size_t size) {
    unsigned char *bytes = items;
    for (; n > 1; n--) {
        unsigned char *a = bytes + (n - 1) * size, *b = bytes + pfsa_rng_below(rng, n) * size;
        for (size_t i = 0; i < size; i++) {
            unsigned char kept = a[i];
            a[i] = b[i];
            b[i] = kept;
        }
    }
}
