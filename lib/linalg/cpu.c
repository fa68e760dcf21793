#include "linalg/cpu.h"

#if defined __x86_64__
#include <xmmintrin.h>

#define FLUSH_BITS 0x8040u /* MXCSR: flush to zero, and denormals are zero */

bool pfsa_cpu_has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

bool pfsa_cpu_has_avx512(void) {
    return pfsa_cpu_has_avx2() && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

static uint64_t get_mode(void) {
    return _mm_getcsr();
}

static void set_mode(uint64_t mode) {
    _mm_setcsr((unsigned)mode);
}

#else
#define FLUSH_BITS (1u << 24) /* AArch64's FPCR: flush to zero */

bool pfsa_cpu_has_avx2(void) {
    return false;
}

bool pfsa_cpu_has_avx512(void) {
    return false;
}

static uint64_t get_mode(void) {
    uint64_t mode = 0;
#ifdef __aarch64__
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
#endif
    return mode;
}

static void set_mode(uint64_t mode) {
    (void)mode;
#ifdef __aarch64__
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
#endif
}
#endif

uint64_t pfsa_cpu_flush_denormals(void) {
    uint64_t mode = get_mode();
    set_mode(mode | FLUSH_BITS);
    return mode;
}

void pfsa_cpu_restore_denormals(uint64_t mode) {
    set_mode(mode);
}
