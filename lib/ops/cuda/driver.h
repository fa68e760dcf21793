/* All that the scheduler asks of a GPU. The tests have a driver that runs the kernel on threads. */
#ifndef PFSA_OPS_CUDA_DRIVER_H
#define PFSA_OPS_CUDA_DRIVER_H

#include "base/arena.h"
#include "ops/cuda/command.h"

/* Where memory is. The kernel reaches both kinds, and the host only its own. */
typedef enum pfsa_side { PFSA_ON_CARD, PFSA_ON_HOST, PFSA_N_SIDES } pfsa_side;

typedef struct pfsa_driver pfsa_driver;

/* Each function fails with PFSA_EDEVICE. One thread may `run` while another handles memory. */
struct pfsa_driver {
    const char *name;                 /* of the card */
    size_t blocks;                    /* that run at once */
    size_t piece_bytes[PFSA_N_SIDES]; /* how much to take at a time: a multiple of 256 */
    void *context;

    /* Memory aligned to PFSA_ALIGN and not zeroed; or NULL, and no failure, if too little is free.
     */
    PFSA_MUST_USE pfsa_status (*alloc)(pfsa_driver *driver, pfsa_side side, size_t size,
                                       void **memory, pfsa_error *err);
    PFSA_MUST_USE pfsa_status (*release)(pfsa_driver *driver, pfsa_side side, void *memory,
                                         pfsa_error *err);
    /* One launch, which ends within a slice of time. `turns` is memory PFSA_ON_HOST. */
    PFSA_MUST_USE pfsa_status (*run)(pfsa_driver *driver, pfsa_turn *turns, size_t count,
                                     pfsa_error *err);
};

/* The first GPU that CUDA shows. Fails with PFSA_EDEVICE, saying whether it is the build, the
 * driver, the card or its memory that is lacking. */
PFSA_MUST_USE pfsa_status pfsa_driver_open(pfsa_arena *arena, pfsa_driver **driver,
                                           pfsa_error *err);

#endif
