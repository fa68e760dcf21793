/* The options' part of --help. */
#include <stdio.h>
#include <string.h>

#include "cli/options.h"

enum { HELP_COLUMN = 27, LINE_WIDTH = 80 };

/* Prints words from the column `at` on, wrapping to HELP_COLUMN, and returns the column after. */
static int print_words(const char *text, int at) {
    while (*(text += strspn(text, " \n"))) {
        int length = (int)strcspn(text, " \n");
        if (at > HELP_COLUMN && at + 1 + length > LINE_WIDTH)
            at = printf("\n%*s", HELP_COLUMN - 1, "") - 1;
        at += printf(" %.*s", length, text);
        text += length;
    }
    return at;
}

void pfsa_options_print(const pfsa_option *table) {
    for (const pfsa_option *option = table; option->name; option++) {
        const char *value = option->value ? option->value : option->choices;
        int at = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        at += printf("--%s%s%s", option->name, value ? " " : "", value ? value : "");
        if (at >= HELP_COLUMN - 1)
            at = printf("\n") - 1;
        at = print_words(option->help, at + printf("%*s", HELP_COLUMN - 1 - at, ""));
        if (option->fallback) {
            char fallback[128];
            snprintf(fallback, sizeof fallback, "(default: %s)", option->fallback);
            print_words(fallback, at);
        }
        printf("\n");
    }
}
