/* Hashes and random numbers. Both are part of the stream format, as ids and results depend on
 * them, and both give the same values on every machine. Neither is cryptographic. */
#ifndef PFSA_BASE_RANDOM_H
#define PFSA_BASE_RANDOM_H

#include "base/text.h"

/* Each folds one more item into the hash `h`. Start from 0. */
uint64_t pfsa_hash_int(uint64_t h, uint64_t value);
uint64_t pfsa_hash_real(uint64_t h, double value);
uint64_t pfsa_hash_bytes(uint64_t h, const void *bytes, size_t size);
uint64_t pfsa_hash_text(uint64_t h, const char *text);

/* Sixteen hexadecimal digits. */
pfsa_digits pfsa_hash_digits(uint64_t h);

/* xoshiro256++ (Blackman and Vigna). */
typedef struct pfsa_rng {
    uint64_t s[4];
} pfsa_rng;

/* Seed with a hash of all that the draws may depend on, and of what they are for. */
pfsa_rng pfsa_rng_seed(uint64_t seed);

static inline uint64_t pfsa_rotate(uint64_t x, int bits) {
    return x << bits | x >> (64 - bits);
}

static inline uint64_t pfsa_rng_next(pfsa_rng *rng) {
    uint64_t *s = rng->s;
    uint64_t result = pfsa_rotate(s[0] + s[3], 23) + s[0];
    uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = pfsa_rotate(s[3], 45);
    return result;
}

/* Uniform on [0, 1). */
static inline double pfsa_rng_uniform(pfsa_rng *rng) {
    return (double)(pfsa_rng_next(rng) >> 11) * 0x1p-53;
}

/* Exactly uniform on 0..n-1, for n >= 1. */
uint64_t pfsa_rng_below(pfsa_rng *rng, uint64_t n);

double pfsa_rng_normal(pfsa_rng *rng);

/* An index in proportion to weights[0..n), of which at least one is positive. O(n). */
size_t pfsa_rng_pick(pfsa_rng *rng, const double *weights, size_t n);

/* A draw from the symmetric Dirichlet law, in weights[0..n). No weight is 0. */
void pfsa_rng_dirichlet(pfsa_rng *rng, double alpha, double *weights, size_t n);

/* Puts n items of `size` bytes in a uniformly random order. */
void pfsa_rng_shuffle(pfsa_rng *rng, void *items, size_t n, size_t size);

#endif
