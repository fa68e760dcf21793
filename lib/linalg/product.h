/* The full product of two 64-bit numbers. */
#ifndef PFSA_LINALG_PRODUCT_H
#define PFSA_LINALG_PRODUCT_H

#include <stdint.h>

/* The high half of a * b; the low half goes to *low. */
static inline uint64_t pfsa_product_high(uint64_t a, uint64_t b, uint64_t *low) {
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    *low = (uint64_t)product;
    return (uint64_t)(product >> 64);
#else
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    uint64_t middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + (uint32_t)middle;
    *low = a * b;
    return a1 * b1 + (middle >> 32) + (other >> 32);
#endif
}

#endif
