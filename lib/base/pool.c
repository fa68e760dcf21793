#include "base/pool.h"

#include <pthread.h>

enum { MAX_QUEUED = 8 };

struct pfsa_pool {
    pfsa_pool_plan plan;
    pthread_t *threads;
    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t for_workers, for_submitter;
    pfsa_task *head, **tail; /* every task not yet delivered, in order */
    pfsa_task *unstarted;    /* the first of them that no worker has taken */
    size_t n_threads, n_working, n_queued, n_held, held_bytes;
    bool delivering, ending;
};

/* Workers run ahead of a slow task, within the budget, but not ahead of a slow delivery: that would
 * only fill memory. */
static bool must_wait(const pfsa_pool *pool) {
    return pool->held_bytes > pool->plan.budget ||
           (pool->delivering && pool->n_held > pool->n_threads + MAX_QUEUED);
}

/* Called with the lock, which it lets go of while a task is delivered. */
static void deliver_ready(pfsa_pool *pool) {
    if (pool->delivering)
        return;
    pool->delivering = pool->head->done;
    while (pool->delivering) {
        pfsa_task *task = pool->head;
        size_t bytes = task->bytes;
        pool->head = task->next;
        if (!pool->head)
            pool->tail = &pool->head;
        pthread_mutex_unlock(&pool->lock);
        pool->plan.deliver(task);
        pthread_mutex_lock(&pool->lock);
        bool waited = must_wait(pool);
        pool->held_bytes -= bytes;
        pool->n_held--;
        pool->delivering = pool->head && pool->head->done;
        if (waited && !must_wait(pool))
            pthread_cond_broadcast(&pool->for_workers);
    }
    if (!pool->head)
        pthread_cond_signal(&pool->for_submitter);
}

static void *run_worker(void *argument) {
    pfsa_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->ending) {
        pfsa_task *task = pool->unstarted;
        if (!task || must_wait(pool)) {
            pthread_cond_wait(&pool->for_workers, &pool->lock);
            continue;
        }
        pool->unstarted = task->next;
        pool->n_working++;
        if (--pool->n_queued == MAX_QUEUED / 2)
            pthread_cond_signal(&pool->for_submitter);
        pthread_mutex_unlock(&pool->lock);
        size_t bytes = pool->plan.work(task);
        pthread_mutex_lock(&pool->lock);
        task->bytes = bytes;
        task->done = true;
        pool->held_bytes += bytes;
        pool->n_held++;
        deliver_ready(pool);
        pool->n_working--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void pfsa_pool_submit(pfsa_pool *pool, pfsa_task *task) {
    *task = (pfsa_task){0};
    pthread_mutex_lock(&pool->lock);
    while (pool->n_queued >= MAX_QUEUED)
        pthread_cond_wait(&pool->for_submitter, &pool->lock);
    if (pool->plan.workers > 1 && pool->n_threads < pool->plan.workers &&
        pool->n_working + pool->n_queued >= pool->n_threads &&
        pthread_create(&pool->threads[pool->n_threads], NULL, run_worker, pool) == 0)
        pool->n_threads++;
    bool alone = pool->n_threads == 0;
    if (!alone) {
        *pool->tail = task;
        pool->tail = &task->next;
        pool->unstarted = pool->unstarted ? pool->unstarted : task;
        pool->n_queued++;
        pthread_cond_signal(&pool->for_workers);
    }
    pthread_mutex_unlock(&pool->lock);
    if (alone) {
        pool->plan.work(task);
        pool->plan.deliver(task);
    }
}

void pfsa_pool_wait(pfsa_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    while (pool->head || pool->delivering)
        pthread_cond_wait(&pool->for_submitter, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static void end_pool(void *object) {
    pfsa_pool *pool = object;
    pfsa_pool_wait(pool);
    pthread_mutex_lock(&pool->lock);
    pool->ending = true;
    pthread_cond_broadcast(&pool->for_workers);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->n_threads; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->for_workers);
    pthread_cond_destroy(&pool->for_submitter);
    pthread_mutex_destroy(&pool->lock);
}

pfsa_status pfsa_pool_new(pfsa_arena *arena, pfsa_pool_plan plan, pfsa_pool **pool,
                          pfsa_error *err) {
    PFSA_ALLOC(arena, *pool, 1);
    **pool = (pfsa_pool){.plan = plan,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .for_workers = PTHREAD_COND_INITIALIZER,
                         .for_submitter = PTHREAD_COND_INITIALIZER,
                         .tail = &(*pool)->head};
    PFSA_ALLOC(arena, (*pool)->threads, plan.workers);
    return pfsa_arena_defer(arena, end_pool, *pool, err);
}
