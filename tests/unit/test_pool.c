#include <stdatomic.h>
#include <time.h>

#include "base/pool.h"
#include "support.h"

enum { N_TASKS = 2000, N_WORKERS = 4 };

typedef struct job {
    pfsa_task task;
    int number, square;
} job;

static job jobs[N_TASKS];
static int n_delivered, n_wrong,
    started_during_delivery; /* not atomic: the pool must order the deliveries */
static atomic_int n_started, n_needed, started_behind_first;

/* Pauses only give a wrong pool the chance to go wrong: a right one passes however long they are.
 */
static void pause_for(long microseconds) {
    nanosleep(&(struct timespec){.tv_nsec = 1000 * microseconds}, NULL);
}

static size_t work(pfsa_task *task) {
    job *j = (job *)task;
    n_started++;
    if (j->number % 97 == 0)
        pause_for(100);
    if (j->number == 0) { /* the slow one: it lets the others go as far as they can */
        while (n_started < n_needed)
            pause_for(100);
        pause_for(20000);
        started_behind_first = n_started - 1;
    }
    j->square = j->number * j->number;
    return 10;
}

static void deliver(pfsa_task *task) {
    if (n_delivered == N_TASKS / 2) { /* a reader that is slow for a while */
        int before = n_started;
        pause_for(20000);
        started_during_delivery = n_started - before;
    }
    n_wrong += ((job *)task)->square != n_delivered * n_delivered;
    n_delivered++;
}

static void run_all(pfsa_arena *arena, size_t workers, size_t budget, int needed) {
    pfsa_error err;
    pfsa_pool *pool;
    n_delivered = n_wrong = 0;
    n_started = 0;
    n_needed = needed;
    assert_ok(pfsa_pool_new(arena, (pfsa_pool_plan){workers, budget, work, deliver}, &pool, &err));
    for (int i = 0; i < N_TASKS; i++) {
        jobs[i] = (job){.number = i, .square = -1};
        pfsa_pool_submit(pool, &jobs[i].task);
    }
    pfsa_pool_wait(pool);
    assert_int_equal(n_delivered, N_TASKS);
    assert_int_equal(n_wrong, 0);
}

static void one_worker_delivers_in_order(void **state) {
    run_all(*state, 1, 0, 0);
}

static void others_go_on_behind_a_slow_task(void **state) {
    run_all(*state, N_WORKERS, SIZE_MAX, N_TASKS);
}

static void the_budget_holds_them_back(void **state) {
    run_all(*state, N_WORKERS, 200, 22);
    assert_in_range(started_behind_first, 21, 20 + N_WORKERS - 1);
}

static void a_slow_delivery_holds_them_back(void **state) {
    run_all(*state, N_WORKERS, SIZE_MAX, 0);
    assert_in_range(started_during_delivery, 0, 8 * N_WORKERS);
}

static void a_budget_below_one_task_is_no_deadlock(void **state) {
    run_all(*state, N_WORKERS, 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(one_worker_delivers_in_order),
        arena_test(others_go_on_behind_a_slow_task),
        arena_test(the_budget_holds_them_back),
        arena_test(a_slow_delivery_holds_them_back),
        arena_test(a_budget_below_one_task_is_no_deadlock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
