#include "peak.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "linalg/cpu.h"

double bench_thread_seconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#ifdef __x86_64__
#define ROUNDS 4000000
#define CHAINS 12 /* enough to fill two units of latency 5 */

/* In assembly, so that no compiler or flag changes what is timed. `r` is "ymm" or "zmm". */
#define FMA(r, n) "vfmadd231ps %%" r "15, %%" r "15, %%" r #n "\n"
#define SPIN(r)                                                                                    \
    __asm__ volatile("vzeroall\n1:\n" FMA(r, 0) FMA(r, 1) FMA(r, 2) FMA(r, 3) FMA(r, 4) FMA(r, 5)  \
                         FMA(r, 6) FMA(r, 7) FMA(r, 8) FMA(r, 9) FMA(r, 10)                        \
                             FMA(r, 11) "dec %0\njnz 1b\nvzeroupper"                               \
                     : "+r"(rounds)                                                                \
                     :                                                                             \
                     : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",       \
                       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15")

double bench_peak_flops(const char *backend) {
    if (!pfsa_cpu_has_avx2())
        return NAN;
    bool wide = pfsa_cpu_has_avx512() && strcmp(backend, "avx2") != 0;
    long rounds = ROUNDS;
    double start = bench_thread_seconds();
    if (wide)
        SPIN("zmm");
    else
        SPIN("ymm");
    return 2.0 * ROUNDS * CHAINS * (wide ? 16 : 8) / (bench_thread_seconds() - start);
}
#else
double bench_peak_flops(const char *backend) {
    (void)backend;
    return NAN;
}
#endif
