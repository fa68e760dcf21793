/* Standard error: one-line messages, and progress where it is a terminal. */
#ifndef PFSA_CLI_CONSOLE_H
#define PFSA_CLI_CONSOLE_H

#include "base/error.h"

/* Names the program in all that follows. */
void pfsa_console_open(const char *program);

/* From now until pfsa_console_close, shows progress if stderr is a terminal. */
void pfsa_console_show_progress(void);
void pfsa_console_close(void);

/* Writes "program: KIND text" in one piece, from any thread. */
void pfsa_console_say(const char *kind, const char *text);

/* Progress shows while any work is in hand, and counts the results. */
void pfsa_console_add_work(int change);
void pfsa_console_add_result(void);

/* Takes the progress line away, before other text goes to the same terminal. */
void pfsa_console_clear(void);

#endif
