#include "linalg/blas.h"

#include <dlfcn.h>
#include <string.h>

bool pfsa_blas_open(pfsa_blas *blas) {
    static const char *const names[] = {"libopenblas.so.0", "libopenblas.so", "libopenblas.dylib"};
#ifdef __x86_64__
    /* OpenBLAS takes QEMU's default CPU for an Opteron, and crashes on instructions that it lacks.
     */
    if (!__builtin_cpu_supports("ssse3"))
        return false;
#endif
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        void *library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
        void *sgemm = library ? dlsym(library, "cblas_sgemm") : NULL;
        if (sgemm) {
            memcpy(&blas->sgemm, &sgemm, sizeof sgemm);
            return true;
        }
    }
    return false;
}
