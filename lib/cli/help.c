/* The options' part of --help. */
#include <stdio.h>
#include <string.h>

#include "cli/options.h"

#define NEW_LINE "\n                          "
enum { HELP_COLUMN = sizeof NEW_LINE - 1, LINE_WIDTH = 80 };

/* Prints words from the column `at` on, wrapping to HELP_COLUMN, and returns the column after. */
static int print_words(const char *text, int at) {
    while (*(text += strspn(text, " \n"))) {
        int length = (int)strcspn(text, " \n");
        if (at > HELP_COLUMN && at + 1 + length > LINE_WIDTH)
            at = printf(NEW_LINE) - 1;
        at += printf(" %.*s", length, text);
        text += length;
    }
    return at;
}

void pfsa_options_print(const pfsa_option *table) {
    for (const pfsa_option *option = table; option->name; option++) {
        const char *value = option->choices ? option->choices : option->value;
        int at = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        at += printf("--%s%s%s", option->name, value ? " " : "", value ? value : "");
        if (at >= HELP_COLUMN - 1)
            at = printf("\n") - 1;
        at = print_words(option->help, at + printf("%*s", HELP_COLUMN - 1 - at, ""));
        if (option->fallback)
            printf("%s (default: %s)",
                   at + 12 + (int)strlen(option->fallback) > LINE_WIDTH ? NEW_LINE : "",
                   option->fallback);
        printf("\n");
    }
}
