/* In place of runtime.c, in a build without CUDA. */
#include "ops/cuda/driver.h"

pfsa_status pfsa_driver_open(pfsa_arena *arena, pfsa_driver **driver, pfsa_error *err) {
    (void)arena, (void)driver;
    return pfsa_fail(err, PFSA_EDEVICE,
                     "this build has no CUDA back end; build again with nvcc on the PATH");
}
