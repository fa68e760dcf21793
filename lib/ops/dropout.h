/* Dropout masks: a pure function of seed, step, site and element, so that every back end drops the
 * same values and no mask is ever stored. C and CUDA both include this file. */
#ifndef PFSA_OPS_DROPOUT_H
#define PFSA_OPS_DROPOUT_H

#include <stdint.h>

#ifdef __CUDACC__
#define PFSA_ANYWHERE __host__ __device__
#else
#define PFSA_ANYWHERE
#endif

/* One mask. All zeros drops nothing. */
typedef struct pfsa_dropout {
    uint32_t key;
    uint32_t threshold; /* an element is dropped if its hash is below this */
    float scale;        /* of the elements that are kept */
} pfsa_dropout;

#define PFSA_DROPOUT_FIRST 0x21f0aaadu
#define PFSA_DROPOUT_SECOND 0x735a2d97u

/* The mask of one place in a model (`site`) at one training step, for a rate in [0, 1). */
static inline pfsa_dropout pfsa_dropout_make(double rate, uint64_t seed, uint64_t step,
                                             uint32_t site) {
    uint64_t x = seed + step * 0x9e3779b97f4a7c15u + site * 0xd1b54a32d192ed03u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    pfsa_dropout drop = {(uint32_t)(x >> 32), (uint32_t)(rate * 4294967296.0),
                         (float)(1 / (1 - rate))};
    return drop;
}

/* What an element is multiplied by. Elements are numbered modulo 2^32. The hash is two rounds of
 * xor-shift and multiply, of which only the well-mixed high bits matter. */
static inline PFSA_ANYWHERE float pfsa_dropout_factor(pfsa_dropout drop, uint32_t element) {
    if (!drop.threshold)
        return 1;
    uint32_t x = element + drop.key;
    x = (x ^ x >> 16) * PFSA_DROPOUT_FIRST;
    x = (x ^ x >> 15) * PFSA_DROPOUT_SECOND;
    return x < drop.threshold ? 0 : drop.scale;
}

#endif
