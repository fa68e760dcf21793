#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int test_arena_new(void **state) {
    *state = pfsa_arena_new();
    return *state == NULL;
}

int test_arena_free(void **state) {
    pfsa_arena_free(*state);
    return 0;
}

void test_fail(const char *message, const char *file, int line) {
    print_error("%s:%d: %s\n", file, line, message);
    _fail(file, line);
    abort();
}

void test_check_fails(pfsa_status got, pfsa_status want, const char *words, const pfsa_error *err,
                      const char *file, int line) {
    if (got == want && err->status == want && strstr(err->message, words))
        return;
    print_error("want status %d with '%s', got status %d\n", want, words, got);
    test_fail(got == PFSA_OK ? "no failure" : err->message, file, line);
}

void test_check_near(double got, double want, double tolerance, const char *file, int line) {
    if (got == want || (isfinite(got - want) && fabs(got - want) <= tolerance))
        return;
    print_error("got %.17g, want %.17g within %g\n", got, want, tolerance);
    test_fail("not near", file, line);
}

void *test_alloc(pfsa_arena *arena, size_t count, size_t size) {
    void *memory = pfsa_arena_alloc(arena, count, size);
    if (!memory)
        test_fail("out of memory", __FILE__, __LINE__);
    return memory;
}

const pfsa_fsa *test_fsa(pfsa_arena *arena, const char *lines) {
    pfsa_error err;
    pfsa_builder *builder;
    const pfsa_fsa *fsa;
    bool needs_start = !strchr(lines, '>');
    assert_ok(pfsa_builder_new(arena, &builder, &err));
    while (*lines) {
        char field[4][64];
        size_t length = strcspn(lines, ";");
        int n = sscanf(pfsa_text_copy(arena, lines, length), "%63s %63s %63s %63s", field[0],
                       field[1], field[2], field[3]);
        lines += length + (lines[length] == ';');
        if (n < 2)
            continue;
        double weight = strtod(field[n - 1], NULL);
        if (needs_start)
            assert_ok(pfsa_builder_add_start(builder, field[0], 1, &err));
        needs_start = false;
        if (n == 2)
            assert_ok(pfsa_builder_add_stop(builder, field[0], weight, &err));
        else if (n == 3)
            assert_ok(pfsa_builder_add_start(builder, field[1], weight, &err));
        else
            assert_ok(pfsa_builder_add_arc(builder, field[0], field[2], field[1], weight, &err));
    }
    assert_ok(pfsa_builder_finish(builder, &fsa, &err));
    return fsa;
}

const pfsa_fsa *test_parity_free(pfsa_arena *arena) {
    return test_fsa(arena, "start free a 0.2; start even b 0.8; free free a 0.7; even even a 0.35;"
                           "even odd b 0.4; odd odd a 0.45; odd even b 0.55; free 0.3; even 0.25");
}

/* The tests are linked with --wrap, which sends the library's calls here. */
static _Thread_local long allocations_left = -1; /* before the one that fails; negative for none */
static _Thread_local long blocks_held;

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size);
void *__wrap_malloc(size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size), *__wrap_realloc(void *old, size_t size);
void __real_free(void *block), __wrap_free(void *block);

static bool may_allocate(void) {
    return allocations_left < 0 || allocations_left-- > 0;
}

static void *counted(void *block) {
    blocks_held += block != NULL;
    return block;
}

void *__wrap_malloc(size_t size) {
    return may_allocate() ? counted(__real_malloc(size)) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return may_allocate() ? counted(__real_calloc(count, size)) : NULL;
}

void *__wrap_realloc(void *old, size_t size) {
    if (!old)
        return __wrap_malloc(size);
    return may_allocate() ? __real_realloc(old, size) : NULL;
}

void __wrap_free(void *block) {
    blocks_held -= block != NULL;
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

void test_each_allocation(pfsa_status (*work)(pfsa_arena *arena, const void *argument,
                                              pfsa_error *err),
                          const void *argument) {
    for (long n = 0;; n++) {
        pfsa_error err;
        long held = blocks_held;
        pfsa_arena *arena = pfsa_arena_new();
        assert_non_null(arena);
        allocations_left = n;
        pfsa_status status = work(arena, argument, &err);
        bool ran_through = allocations_left >= 0;
        allocations_left = -1;
        if (status == PFSA_OK)
            status = pfsa_arena_check(arena, &err);
        pfsa_arena_free(arena);
        assert_int_equal(blocks_held, held);
        if (ran_through) {
            assert_ok(status);
            assert_true(n > 0);
            return;
        }
        assert_fails(status, PFSA_ENOMEM, "out of memory");
    }
}
