/* The shared work of cli/cli.h. */
#include <pthread.h>

#include "cli/cli.h"

struct pfsa_once {
    pfsa_arena *arena;
    pfsa_once_fn make;
    const void *argument;
    pthread_mutex_t lock; /* guards what follows */
    bool made;
    void *result;
    pfsa_status status;
    pfsa_error error;
};

static void release(void *once) {
    pthread_mutex_destroy(&((pfsa_once *)once)->lock);
}

pfsa_status pfsa_once_new(pfsa_arena *arena, pfsa_once_fn make, const void *argument,
                          pfsa_once **once, pfsa_error *err) {
    PFSA_ALLOC(arena, *once, 1);
    **once = (pfsa_once){.make = make, .argument = argument, .lock = PTHREAD_MUTEX_INITIALIZER};
    PFSA_NEED((*once)->arena = pfsa_arena_child(arena));
    return pfsa_arena_defer(arena, release, *once, err);
}

pfsa_status pfsa_once_get(pfsa_once *once, void **result, pfsa_error *err) {
    pthread_mutex_lock(&once->lock);
    if (!once->made) {
        once->status = once->make(once->arena, once->argument, &once->result, &once->error);
        if (pfsa_arena_check(once->arena, &once->error) != PFSA_OK)
            once->status = PFSA_ENOMEM;
    }
    once->made = true;
    pthread_mutex_unlock(&once->lock);
    *result = once->result;
    if (once->status != PFSA_OK)
        *err = once->error;
    return once->status;
}
