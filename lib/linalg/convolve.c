/* The transform is the number-theoretic one (Pollard, 1971), modulo three primes just below 2^62.
 * Inputs become integers of 79 bits, so sums of 2^27 products stay below the primes' product. */
#include "linalg/convolve.h"

#include "linalg/combine.h"
#include "linalg/wide.h"

/* The direct method makes BLOCK results at a time. */
#define BLOCK 64
/* One point of a transform takes about as long as this many direct multiplications. */
#define POINT_COST 700
#define HALF_BITS 40

double pfsa_convolution_cost(const pfsa_convolution *work) {
    double shorter = fmin((double)work->n_a, (double)work->n_b);
    return fmin((double)work->count * shorter, (double)work->n_a * (double)work->n_b);
}

/* Results wrap round, which is harmless if those that do miss the ones wanted. */
static size_t transform_size(const pfsa_convolution *work) {
    size_t size = 2;
    while (size < work->first + work->count || size + work->first < work->n_a + work->n_b - 1 ||
           size < work->n_a || size < work->n_b)
        size *= 2;
    return size;
}

size_t pfsa_convolution_transform_bytes(const pfsa_convolution *work) {
    size_t size = transform_size(work);
    if (size > PFSA_MAX_TRANSFORM_SIZE || pfsa_convolution_cost(work) < POINT_COST * (double)size)
        return 0;
    return pfsa_size_mul(size / 2 * 9, sizeof(uint64_t));
}

pfsa_status pfsa_convolve_direct(pfsa_arena *arena, const pfsa_convolution *work, pfsa_error *err) {
    pfsa_arena *scratch = pfsa_arena_child(arena);
    double *padded;
    PFSA_NEED(scratch);
    PFSA_ALLOC(scratch, padded, work->n_b + 2 * BLOCK);
    memcpy(padded + BLOCK, work->b, work->n_b * sizeof *padded);
    for (size_t done = 0; done < work->count; done += BLOCK) {
        size_t t = work->first + done, n = work->count - done < BLOCK ? work->count - done : BLOCK;
        size_t from = t >= work->n_b ? t - work->n_b + 1 : 0;
        size_t to = t + n < work->n_a ? t + n : work->n_a;
        pfsa_combine_rows(work->out + done, n, work->a + from, padded + BLOCK + (t - from),
                          to - from, -1);
    }
    pfsa_arena_free(scratch);
    return PFSA_OK;
}

/* The high half of a * b; the low half goes to *low. */
static inline uint64_t product_high(uint64_t a, uint64_t b, uint64_t *low) {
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

/* Arithmetic modulo p in Montgomery's form, with R = 2^64. Values stay below 2p. */
typedef struct field {
    uint64_t p, inverse; /* p * inverse = 1 modulo R */
    uint64_t one, r_squared;
} field;

/* a * b / R, in 1..2p-1, for a * b < p * R. */
static inline uint64_t multiply(field f, uint64_t a, uint64_t b) {
    uint64_t low, high = product_high(a, b, &low);
    return high - product_high(low * f.inverse, f.p, &low) + f.p;
}

static inline uint64_t reduce(uint64_t x, uint64_t bound) {
    return x - bound < x ? x - bound : x;
}

static field make_field(uint64_t p) {
    field f = {p, p, -p % p, -p % p};
    for (int i = 0; i < 5; i++)
        f.inverse *= 2 - p * f.inverse;
    for (int i = 0; i < 64; i++)
        f.r_squared = reduce(2 * f.r_squared, p);
    return f;
}

/* x^exponent * R, below p. */
static uint64_t power(field f, uint64_t x, uint64_t exponent) {
    uint64_t result = f.one;
    for (x = multiply(f, x, f.r_squared); exponent; exponent /= 2, x = multiply(f, x, x))
        if (exponent & 1)
            result = multiply(f, result, x);
    return reduce(result, f.p);
}

/* The roots of unity in bit-reversed order, so that each block of butterflies has just one. */
static void list_roots(field f, uint64_t non_square, uint64_t *roots, size_t count) {
    roots[0] = f.one;
    for (size_t half = 1; half < count; half *= 2) {
        uint64_t root = power(f, non_square, (f.p - 1) / (4 * half));
        for (size_t i = 0; i < half; i++)
            roots[half + i] = reduce(multiply(f, roots[i], root), f.p);
    }
}

/* Blocks are numbered from 0 at each size, and this many points fit the fastest cache. */
#define CACHED 2048

/* Values stay below 4p here (Harvey, 2014). */
static void forward(field f, const uint64_t *roots, uint64_t *x, size_t size, size_t block) {
    size_t last = size > CACHED ? size / 2 : 1;
    for (size_t half = size / 2, first = block; half >= last; half /= 2, first *= 2)
        for (size_t at = 0, k = first; at < size; at += 2 * half, k++) {
            uint64_t root = roots[k];
            for (uint64_t *low = x + at, *end = low + half; low < end; low++) {
                uint64_t u = reduce(low[0], 2 * f.p), v = multiply(f, low[half], root);
                low[0] = u + v;
                low[half] = u + 2 * f.p - v;
            }
        }
    for (size_t side = 0; size > CACHED && side < 2; side++)
        forward(f, roots, x + side * last, last, 2 * block + side);
}

/* The transpose of `forward`, which undoes it but for a factor of `size` and the index's sign. */
static void backward(field f, const uint64_t *roots, uint64_t *x, size_t size, size_t block) {
    size_t least = size > CACHED ? size / 2 : 1;
    for (size_t side = 0; size > CACHED && side < 2; side++)
        backward(f, roots, x + side * least, least, 2 * block + side);
    for (size_t half = least; half < size; half *= 2)
        for (size_t at = 0, k = block * (size / 2 / half); at < size; at += 2 * half, k++) {
            uint64_t root = roots[k];
            for (uint64_t *low = x + at, *end = low + half; low < end; low++) {
                uint64_t u = low[0], v = low[half];
                low[0] = reduce(u + v, 2 * f.p);
                low[half] = multiply(f, u + 2 * f.p - v, root);
            }
        }
}

/* The power of two that takes the greatest of x to between 2^78 and 2^79. */
static int64_t shift_for(const double *x, size_t n) {
    double most = 0;
    for (size_t i = 0; i < n; i++)
        most = x[i] > most ? x[i] : most;
    return 78 - pfsa_wide_of(most).exponent;
}

static void load(field f, const double *x, size_t n, int64_t shift, uint64_t *into, size_t size) {
    uint64_t unit = power(f, 2, HALF_BITS);
    double coarse = pfsa_power_of_two(shift - 78), fine = pfsa_power_of_two(78 - HALF_BITS);
    for (size_t i = 0; i < n; i++) {
        double scaled = x[i] * coarse * fine;
        int64_t high = (int64_t)scaled;
        int64_t low = (int64_t)((scaled - (double)high) * pfsa_power_of_two(HALF_BITS));
        into[i] = multiply(f, (uint64_t)high, unit) + (uint64_t)low;
    }
    memset(into + n, 0, (size - n) * sizeof *into);
}

/* Each result from its three residues, by Garner's digits, which are never negative. */
static void recombine(const field f[3], uint64_t *const residues[3], size_t size, int64_t shift,
                      const pfsa_convolution *work) {
    uint64_t over01 = power(f[1], f[0].p, f[1].p - 2), over02 = power(f[2], f[0].p, f[2].p - 2);
    uint64_t over12 = power(f[2], f[1].p, f[2].p - 2);
    for (size_t i = 0; i < work->count; i++) {
        size_t at = -(work->first + i) & (size - 1);
        uint64_t d0 = reduce(residues[0][at], f[0].p);
        uint64_t d1 = reduce(multiply(f[1], residues[1][at] + 2 * f[1].p - d0, over01), f[1].p);
        uint64_t part = multiply(f[2], residues[2][at] + 2 * f[2].p - d0, over02);
        uint64_t d2 = reduce(multiply(f[2], part + 2 * f[2].p - d1, over12), f[2].p);
        double upper = (double)(int64_t)d1 + (double)f[1].p * (double)(int64_t)d2;
        work->out[i] =
            pfsa_wide_real(pfsa_wide_make((double)(int64_t)d0 + (double)f[0].p * upper, -shift));
    }
}

pfsa_status pfsa_convolve_transform(pfsa_arena *arena, const pfsa_convolution *work,
                                    pfsa_error *err) {
    static const struct {
        uint64_t p, non_square;
    } primes[3] = {{0x3fffffeec0000001, 3}, {0x3fffffee00000001, 3}, {0x3fffffe880000001, 11}};
    size_t size = transform_size(work);
    bool square = work->a == work->b && work->n_a == work->n_b;
    int64_t shift_a = shift_for(work->a, work->n_a), shift_b = shift_for(work->b, work->n_b);
    pfsa_arena *scratch = pfsa_arena_child(arena);
    uint64_t *roots, *other, *residues[3];
    field fields[3];
    PFSA_NEED(scratch);
    PFSA_ALLOC(scratch, roots, size / 2);
    PFSA_ALLOC(scratch, other, square ? 0 : size);
    for (int k = 0; k < 3; k++) {
        field f = fields[k] = make_field(primes[k].p);
        uint64_t *x, over_size = multiply(f, power(f, size, f.p - 2), f.r_squared);
        PFSA_ALLOC(scratch, x, size);
        list_roots(f, primes[k].non_square, roots, size / 2);
        load(f, work->a, work->n_a, shift_a, x, size);
        forward(f, roots, x, size, 0);
        if (!square) {
            load(f, work->b, work->n_b, shift_b, other, size);
            forward(f, roots, other, size, 0);
        }
        const uint64_t *y = square ? x : other;
        for (size_t i = 0; i < size; i++)
            x[i] =
                multiply(f, multiply(f, reduce(x[i], 2 * f.p), reduce(y[i], 2 * f.p)), over_size);
        backward(f, roots, x, size, 0);
        residues[k] = x;
    }
    recombine(fields, residues, size, shift_a + shift_b, work);
    pfsa_arena_free(scratch);
    return PFSA_OK;
}
