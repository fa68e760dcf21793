/* A core's peak rate of arithmetic. */
#ifndef PFSA_BENCH_PEAK_H
#define PFSA_BENCH_PEAK_H

/* The CPU seconds that this thread has used. */
double bench_thread_seconds(void);

/* Single-precision FLOPs a second over some 10 ms of independent fused multiply-adds, with the
 * vectors of the back end "avx2", or for any other name the CPU's widest. NAN without AVX2. */
double bench_peak_flops(const char *backend);

#endif
