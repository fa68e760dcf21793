/* A GPU for the tests: the kernel's own source, with threads in place of a block's. */
#ifndef PFSA_TESTS_EMULATED_CUDA_H
#define PFSA_TESTS_EMULATED_CUDA_H

#include "ops/cuda/driver.h"

typedef struct test_gpu {
    pfsa_driver driver;
    /* To set while it is idle. */
    size_t free_bytes;       /* on the card */
    size_t launches_to_fail; /* if not 0, the launch of that number fails */
    /* To read while it is idle. */
    size_t launches, most_turns, cut_turns, refusals;
} test_gpu;

/* One with 1 or 2 blocks of 8 threads, whose clock counts commands. It lives in the arena. The
 * variable PFSA_TEST_SKIP_BARRIER=FILE:LINE makes it leave out that barrier. */
test_gpu *test_gpu_new(pfsa_arena *arena, size_t blocks);

#endif
