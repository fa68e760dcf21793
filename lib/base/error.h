/* Making and passing on errors. */
#ifndef PFSA_BASE_ERROR_H
#define PFSA_BASE_ERROR_H

#include "pfsa/base.h"

#define PFSA_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define PFSA_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function if `call` fails. */
#define PFSA_TRY(call)                                                                             \
    do {                                                                                           \
        pfsa_status try_status = (call);                                                           \
        if (try_status != PFSA_OK)                                                                 \
            return try_status;                                                                     \
    } while (0)

/* Fills *err and evaluates to `status`. A macro, so that analysers see which status results. */
#define pfsa_fail(err, status, ...) (pfsa_error_set((err), (status), __VA_ARGS__), (status))
#define pfsa_fail_memory(err) pfsa_fail((err), PFSA_ENOMEM, "out of memory")
/* PFSA_EIO, as "WHERE: the text of errno". */
#define pfsa_fail_errno(err, ...) (pfsa_error_set_errno((err), __VA_ARGS__), PFSA_EIO)

PFSA_PRINTF(3, 4) void pfsa_error_set(pfsa_error *err, pfsa_status status, const char *format, ...);
PFSA_PRINTF(2, 3) void pfsa_error_set_errno(pfsa_error *err, const char *format, ...);

/* Puts "WHERE: " before the message of a failure. A long WHERE loses its middle. */
PFSA_PRINTF(2, 3) void pfsa_error_locate(pfsa_error *err, const char *format, ...);

#endif
