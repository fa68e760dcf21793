/* The real driver against a stand-in for CUDA's runtime, which can lack anything or fail anywhere.
 */
#include <cuda_runtime_api.h>

#include "../unit/support.h"
#include "ops/cuda/driver.h"
#include "ops/cuda/kernel.h"

typedef struct machine {
    int version, major, minor;
    cudaError_t search; /* what counting the cards gives */
    int calls_left;     /* before the one that fails; negative for none */
    cudaError_t failure;
} machine;

static const machine sound = {CUDART_VERSION, 7, 5, cudaSuccess, -1, cudaErrorUnknown};
static machine fake;
static uint32_t memory;

const pfsa_kernel pfsa_cuda_kernel = {NULL, 512};

static cudaError_t outcome(void) {
    return fake.calls_left-- == 0 ? fake.failure : cudaSuccess;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

const char *cudaGetErrorString(cudaError_t error) {
    return "its reason";
}

const char *cudaGetErrorName(cudaError_t error) {
    return "its name";
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = fake.version;
    return outcome();
}

cudaError_t cudaGetDeviceCount(int *count) {
    if (fake.search != cudaSuccess)
        return fake.search;
    *count = 1;
    return outcome();
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *card, int device) {
    *card = (struct cudaDeviceProp){.name = "Card",
                                    .major = fake.major,
                                    .minor = fake.minor,
                                    .multiProcessorCount = 3,
                                    .unifiedAddressing = 1,
                                    .canMapHostMemory = 1};
    return outcome();
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return outcome();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                          int threads, size_t shared) {
    *blocks = 1;
    return outcome();
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    *pointer = &memory;
    return outcome();
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    return cudaMalloc(pointer, size);
}

cudaError_t cudaFree(void *pointer) {
    return outcome();
}

cudaError_t cudaFreeHost(void *pointer) {
    return outcome();
}

cudaError_t cudaMemsetAsync(void *pointer, int value, size_t size, cudaStream_t stream) {
    return outcome();
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream) {
    return outcome();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return outcome();
}

static void what_is_lacking_is_named(void **state) {
    static const struct {
        machine machine;
        const char *words;
    } cases[] = {{{0, 0, 0, cudaErrorInsufficientDriver, -1, 0}, "no NVIDIA driver"},
                 {{11040, 0, 0, cudaErrorInsufficientDriver, -1, 0}, "too old: it runs CUDA 11.4,"},
                 {{CUDART_VERSION, 0, 0, cudaErrorNoDevice, -1, 0}, "no GPU was found"},
                 {{CUDART_VERSION, 7, 0, cudaSuccess, -1, 0},
                  "Card is too old: it has compute capability 7.0"},
                 {{CUDART_VERSION, 9, 0, cudaSuccess, 4, cudaErrorMemoryAllocation},
                  "too little GPU memory"}};
    for (size_t i = 0; i < PFSA_COUNT(cases); i++) {
        pfsa_error err;
        pfsa_driver *driver;
        fake = cases[i].machine;
        assert_fails(pfsa_driver_open(*state, &driver, &err), PFSA_EDEVICE, cases[i].words);
    }
}

static pfsa_status use_everything(pfsa_arena *arena, pfsa_error *err) {
    pfsa_driver *driver;
    void *piece;
    PFSA_TRY(pfsa_driver_open(arena, &driver, err));
    for (pfsa_side side = 0; side < PFSA_N_SIDES; side++) {
        PFSA_TRY(driver->alloc(driver, side, 1, &piece, err));
        PFSA_TRY(driver->release(driver, side, piece, err));
    }
    return driver->run(driver, NULL, 1, err);
}

static void every_call_is_checked(void **state) {
    pfsa_error err;
    fake = sound;
    assert_ok(use_everything(*state, &err));
    int calls = -1 - fake.calls_left;
    assert_true(calls > 10);
    for (int i = 0; i < calls; i++) {
        fake = sound;
        fake.calls_left = i;
        assert_fails(use_everything(*state, &err), PFSA_EDEVICE, ": its reason (its name)");
    }
}

static void a_full_card_is_no_failure(void **state) {
    pfsa_error err;
    pfsa_driver *driver;
    void *piece;
    fake = sound;
    assert_ok(pfsa_driver_open(*state, &driver, &err));
    fake.calls_left = 0;
    fake.failure = cudaErrorMemoryAllocation;
    assert_ok(driver->alloc(driver, PFSA_ON_CARD, 1, &piece, &err));
    assert_null(piece);
}

int main(void) {
    const struct CMUnitTest tests[] = {arena_test(what_is_lacking_is_named),
                                       arena_test(every_call_is_checked),
                                       arena_test(a_full_card_is_no_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
