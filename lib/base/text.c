#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *pfsa_text_vformat(pfsa_arena *arena, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, args);
    char *text = pfsa_arena_alloc(arena, length < 0 ? SIZE_MAX : (size_t)length + 1, 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text ? text : "";
}

const char *pfsa_text_format(pfsa_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = pfsa_text_vformat(arena, format, args);
    va_end(args);
    return text;
}

const char *pfsa_text_copy(pfsa_arena *arena, const char *bytes, size_t size) {
    char *text = pfsa_arena_alloc(arena, pfsa_size_add(size, 1), 1);
    if (text && size)
        memcpy(text, bytes, size);
    return text ? text : "";
}

const char *pfsa_text_escape(pfsa_arena *arena, const char *text, const char *special) {
    char *escaped = pfsa_arena_alloc(arena, strlen(text) + 1, 2), *to = escaped;
    if (!escaped)
        return "";
    for (; *text; text++) {
        if (*text == '\\' || strchr(special, *text))
            *to++ = '\\';
        *to++ = *text;
    }
    return escaped;
}

/* The bytes of the printable character that `text` starts with, or 0. */
static size_t printable_size(const char *text) {
    unsigned char lead = (unsigned char)*text;
    size_t size = strnlen(text, lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
    bool control = lead < 0x20 || lead == 0x7f || (lead == 0xc2 && (unsigned char)text[1] < 0xa0);
    return !control && pfsa_text_is_utf8(text, size) ? size : 0;
}

void pfsa_text_make_printable(char *to, size_t size, const char *text) {
    size_t used = 0;
    while (*text && used + 5 <= size) {
        size_t n = printable_size(text);
        if (n)
            memcpy(to + used, text, n);
        else if (*text == '\n' || *text == '\t')
            used += (size_t)sprintf(to + used, "\\%c", *text == '\n' ? 'n' : 't');
        else
            used += (size_t)sprintf(to + used, "\\x%02x", (unsigned char)*text);
        used += n;
        text += n ? n : 1;
    }
    to[used] = 0;
}

const char *pfsa_text_printable(pfsa_arena *arena, const char *text) {
    size_t size = 4 * strlen(text) + 1;
    char *printable = pfsa_arena_alloc(arena, size, 1);
    if (!printable)
        return "";
    pfsa_text_make_printable(printable, size, text);
    return printable;
}

/* A program that uses the library may have set a locale with a decimal comma. These two put the
 * calling thread in the C locale and back. With glibc and musl they allocate nothing. */
static locale_t enter_c_locale(void) {
    locale_t c = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c ? uselocale(c) : (locale_t)0;
}

static void leave_c_locale(locale_t before) {
    if (before)
        freelocale(uselocale(before));
}

pfsa_digits pfsa_text_real(double x) {
    pfsa_digits digits;
    if (!isfinite(x)) {
        snprintf(digits.text, sizeof digits.text, "%s", isnan(x) ? "nan" : x > 0 ? "inf" : "-inf");
    } else if (fabs(x) < 0x1p53 && x == floor(x)) {
        snprintf(digits.text, sizeof digits.text, "%" PRId64, (int64_t)x);
    } else {
        locale_t before = enter_c_locale();
        for (int precision = 15; precision <= 17; precision++) {
            snprintf(digits.text, sizeof digits.text, "%.*g", precision, x);
            if (precision < 17 && strtod(digits.text, NULL) == x)
                break;
        }
        leave_c_locale(before);
    }
    return digits;
}

bool pfsa_text_to_real(const char *text, double *value) {
    const char *magnitude = text + (*text == '-' || *text == '+');
    if (!strcasecmp(magnitude, "inf") || !strcasecmp(magnitude, "infinity")) {
        *value = *text == '-' ? -INFINITY : INFINITY;
        return true;
    }
    if (!*text || text[strspn(text, "0123456789+-.eE")])
        return false;
    char *end;
    locale_t before = enter_c_locale();
    *value = strtod(text, &end);
    leave_c_locale(before);
    return !*end;
}

bool pfsa_text_to_int(const char *text, int64_t *value) {
    const char *digits = text + (*text == '-' || *text == '+');
    if (*digits && !digits[strspn(digits, "0123456789")]) {
        errno = 0;
        *value = strtoll(text, NULL, 10);
        return errno == 0;
    }
    double real;
    if (!pfsa_text_to_real(text, &real) || !(fabs(real) < 0x1p63) || real != floor(real))
        return false;
    *value = (int64_t)real;
    return true;
}

bool pfsa_text_is_utf8(const char *bytes, size_t size) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    for (size_t at = 0; at < size;) {
        uint32_t code = (unsigned char)bytes[at++];
        if (code < 0x80)
            continue;
        size_t more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
        if (code < 0xc0 || code > 0xf7 || more > size - at)
            return false;
        code &= 0x3fu >> more;
        for (size_t i = 0; i < more; i++, at++) {
            if ((bytes[at] & 0xc0) != 0x80)
                return false;
            code = code << 6 | (bytes[at] & 0x3f);
        }
        if (code < least[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
            return false;
    }
    return true;
}
