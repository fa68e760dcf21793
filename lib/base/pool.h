/* The ordered worker pool: tasks are worked on side by side, and delivered in the order given. */
#ifndef PFSA_BASE_POOL_H
#define PFSA_BASE_POOL_H

#include "base/arena.h"

typedef struct pfsa_pool pfsa_pool;

/* The pool's part of a task, to be the first member of the caller's own structure. */
typedef struct pfsa_task {
    struct pfsa_task *next;
    size_t bytes;
    bool done;
} pfsa_task;

typedef struct pfsa_pool_plan {
    size_t workers; /* at most; they start on demand. With 1, the submitting thread does the work */
    size_t budget;  /* no task starts while finished ones that wait hold more bytes than this */
    size_t (*work)(pfsa_task *task);  /* returns the bytes that the finished task holds */
    void (*deliver)(pfsa_task *task); /* one at a time, on any thread; it may free the task */
} pfsa_pool_plan;

/* Freeing the arena waits for the tasks and ends the workers. */
PFSA_MUST_USE pfsa_status pfsa_pool_new(pfsa_arena *arena, pfsa_pool_plan plan, pfsa_pool **pool,
                                        pfsa_error *err);

/* From one thread only. Waits while a few tasks are queued. It cannot fail: where no thread can be
 * started, the caller's does the work. */
void pfsa_pool_submit(pfsa_pool *pool, pfsa_task *task);

/* Returns once every task has been delivered. */
void pfsa_pool_wait(pfsa_pool *pool);

#endif
