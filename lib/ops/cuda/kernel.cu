/* The kernel as a GPU runs it. One block fills a multiprocessor, and leaves most of its fast memory
 * to the L1 cache. */
#define INLINE static __device__ __forceinline__
#define ROUTINE static __device__ __noinline__
#define barrier() __syncthreads()
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(n) PRAGMA(unroll(n))
#define LANE_ROWS 4
#define LANE_COLUMNS 8
#define WARP_ROWS 4
#define WARP_COLUMNS 4
#define STAGE 512
#define PAGE 32

#include "ops/cuda/kernel.h"
#include "ops/cuda/run.h"

static __shared__ shared_memory memory;

INLINE int thread_index(void) {
    __builtin_assume(threadIdx.x < THREADS);
    return threadIdx.x;
}

INLINE shared_memory *shared(void) {
    return &memory;
}

INLINE int64_t ticks(void) {
    return clock64();
}

INLINE uint32_t claim(uint32_t *counter) {
    return atomicAdd(counter, 1);
}

INLINE quad load_shared(const float *from) {
    float4 x = *(const float4 *)from;
    return {{x.x, x.y, x.z, x.w}};
}

INLINE void store_shared(float *to, quad x) {
    *(float4 *)to = make_float4(x.v[0], x.v[1], x.v[2], x.v[3]);
}

INLINE quad load_aligned(const float *from) {
    __builtin_assume(__isGlobal(from));
    return load_shared(from);
}

INLINE void store_aligned(float *to, quad x) {
    __builtin_assume(__isGlobal(to));
    store_shared(to, x);
}

INLINE void prefetch(const float *at) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(at));
}

static __global__ void __launch_bounds__(THREADS, 1)
    run_turns(pfsa_turn *turns, uint32_t count, uint32_t *next, int64_t slice) {
    run_block(turns, count, next, slice);
}

const pfsa_kernel pfsa_cuda_kernel = {(const void *)run_turns, THREADS};
