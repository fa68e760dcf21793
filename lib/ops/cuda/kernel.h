/* What kernel.cu gives to C. */
#ifndef PFSA_OPS_CUDA_KERNEL_H
#define PFSA_OPS_CUDA_KERNEL_H

typedef struct pfsa_kernel {
    const void *function; /* takes the arguments of run_block */
    unsigned threads;     /* in a block */
} pfsa_kernel;

extern const pfsa_kernel pfsa_cuda_kernel;

#endif
