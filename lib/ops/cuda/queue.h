/* The scheduler: one thread that runs all models' lists of commands, launch after launch. Lists
 * take turns, so a long one holds up no other. */
#ifndef PFSA_OPS_CUDA_QUEUE_H
#define PFSA_OPS_CUDA_QUEUE_H

#include "ops/cuda/driver.h"

typedef struct pfsa_queue pfsa_queue;

/* Freeing the arena ends the thread. No list may be waiting then. */
PFSA_MUST_USE pfsa_status pfsa_queue_new(pfsa_arena *arena, pfsa_driver *driver, pfsa_queue **queue,
                                         pfsa_error *err);

/* From any thread: returns once the commands, which are PFSA_ON_HOST, have run. After a launch has
 * failed, this and every later call fail as it did. */
PFSA_MUST_USE pfsa_status pfsa_queue_run(pfsa_queue *queue, const pfsa_command *commands,
                                         size_t count, pfsa_error *err);

#endif
