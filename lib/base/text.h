/* Making and reading small texts. Numbers are written and read alike in every locale. */
#ifndef PFSA_BASE_TEXT_H
#define PFSA_BASE_TEXT_H

#include <stdarg.h>

#include "base/arena.h"

/* Formatted text in the arena. Never NULL: on failure "", and pfsa_arena_check then fails. */
PFSA_PRINTF(2, 3) const char *pfsa_text_format(pfsa_arena *arena, const char *format, ...);
PFSA_PRINTF(2, 0)
const char *pfsa_text_vformat(pfsa_arena *arena, const char *format, va_list args);

/* A terminated copy of `size` bytes. Fails as pfsa_text_format does. */
const char *pfsa_text_copy(pfsa_arena *arena, const char *bytes, size_t size);

/* `text` with a backslash before each backslash and each byte of `special`. Fails likewise. */
const char *pfsa_text_escape(pfsa_arena *arena, const char *text, const char *special);

/* `text` for a terminal, on one line: control characters, and bytes that are not UTF-8, become
 * escapes. The first form cuts it to fit `size` bytes; the second fails as those above do. */
void pfsa_text_make_printable(char *to, size_t size, const char *text);
const char *pfsa_text_printable(pfsa_arena *arena, const char *text);

/* Returned by value so that it can stand in an argument list: pfsa_text_real(x).text. */
typedef struct pfsa_digits {
    char text[32];
} pfsa_digits;

/* Few digits that read back as exactly x. Whole numbers below 2^53 are plain integers; the
 * others that are not finite are "inf", "-inf" and "nan". */
pfsa_digits pfsa_text_real(double x);

/* Whether all of `text` is a decimal number ("1E-3", ".5", "inf"; not "nan", hex or ""). */
PFSA_MUST_USE bool pfsa_text_to_real(const char *text, double *value);

/* Whether all of `text` is a whole number that fits, as digits or in a form like "1e6". */
PFSA_MUST_USE bool pfsa_text_to_int(const char *text, int64_t *value);

/* Whether the bytes are well-formed UTF-8. */
bool pfsa_text_is_utf8(const char *bytes, size_t size);

#endif
