/* What the cmocka tests share. */
#ifndef PFSA_TESTS_SUPPORT_H
#define PFSA_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/random.h"
#include "fsa/fsa.h"

/* A test whose *state is an arena, which is freed after it. */
#define arena_test(test) cmocka_unit_test_setup_teardown(test, test_arena_new, test_arena_free)
int test_arena_new(void **state);
int test_arena_free(void **state);

/* Needs a pfsa_error named `err`, whose message it shows. */
#define assert_ok(call) test_check_ok((call), &err, __FILE__, __LINE__)
#define assert_fails(call, status, words)                                                          \
    test_check_fails((call), (status), (words), &err, __FILE__, __LINE__)
/* |got - want| <= tolerance, or equal infinities. Unlike assert_float_equal, it fails on NaN. */
#define assert_near(got, want, tolerance)                                                          \
    test_check_near((got), (want), (tolerance), __FILE__, __LINE__)

void test_check_fails(pfsa_status got, pfsa_status want, const char *words, const pfsa_error *err,
                      const char *file, int line);
void test_check_near(double got, double want, double tolerance, const char *file, int line);
_Noreturn void test_fail(const char *message, const char *file, int line);

static inline void test_check_ok(pfsa_status got, const pfsa_error *err, const char *file,
                                 int line) {
    if (got != PFSA_OK)
        test_fail(err->message, file, line);
}

/* Zeroed memory, or a failed test. */
__attribute__((returns_nonnull)) void *test_alloc(pfsa_arena *arena, size_t count, size_t size);

/* An automaton from lines of "source target symbol weight" and "state weight", between semicolons.
 * It starts in the first state named, unless there are lines of "> state weight". */
const pfsa_fsa *test_fsa(pfsa_arena *arena, const char *lines);

/* The automaton of tests/data/parity-free.att. */
const pfsa_fsa *test_parity_free(pfsa_arena *arena);

/* Runs `work` in a fresh arena again and again, failing its first allocation, then its second, and
 * so on until it runs through. Each failure must give PFSA_ENOMEM and leave no memory behind. */
void test_each_allocation(pfsa_status (*work)(pfsa_arena *arena, const void *argument,
                                              pfsa_error *err),
                          const void *argument);

#endif
