/* The programs of a pipeline share one line of progress. Each busy one takes a few columns of it by
 * locking one byte of the terminal's device, so they need not know of each other, and the columns
 * of one that is killed come free by themselves. */
#include "cli/console.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum { SLOT_COLUMNS = 26, DELAY_SECONDS = 2, IDLE_TICKS = 4, TICK_NANOSECONDS = 250000000 };

static const char *name;
static bool on_terminal, running;
static atomic_int n_working;
static atomic_long n_results;
static pthread_t painter;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards what follows */
static pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
static bool closing;
static int slot = -1;

static void put(const char *text) {
    ssize_t ignored = write(STDERR_FILENO, text, strlen(text));
    (void)ignored; /* there is nowhere left to report a failure */
}

static bool lock_slot(int at, short type) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = at, .l_len = 1};
    return fcntl(STDERR_FILENO, F_SETLK, &range) == 0;
}

static void paint(const char *text) {
    char line[128];
    snprintf(line, sizeof line, "\033[%dG%-*.*s\r", slot * SLOT_COLUMNS + 1, SLOT_COLUMNS - 1,
             SLOT_COLUMNS - 1, text);
    put(line);
}

static void take_slot(void) {
    struct winsize size = {0};
    int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    for (int at = 0; slot < 0 && at < columns / SLOT_COLUMNS; at++)
        if (lock_slot(at, F_WRLCK))
            slot = at;
}

static void leave_slot(void) {
    if (slot < 0)
        return;
    paint("");
    (void)lock_slot(slot, F_UNLCK);
    slot = -1;
}

static void *run_painter(void *unused) {
    double began = pfsa_clock_now();
    long shown = 0;
    pthread_mutex_lock(&lock);
    for (int idle = IDLE_TICKS; !closing;) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + TICK_NANOSECONDS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + TICK_NANOSECONDS) % 1000000000;
        pthread_cond_timedwait(&wake, &lock, &until);
        long seconds = (long)(pfsa_clock_now() - began);
        idle = n_working > 0 ? 0 : idle + (idle < IDLE_TICKS);
        if (seconds < DELAY_SECONDS || (idle == IDLE_TICKS && n_results - shown < 2)) {
            shown = n_results;
            leave_slot();
            continue;
        }
        char text[96];
        shown = n_results;
        snprintf(text, sizeof text, "%s %ld in %ld:%02ld", name, shown, seconds / 60, seconds % 60);
        take_slot();
        if (slot >= 0)
            paint(text);
    }
    leave_slot();
    pthread_mutex_unlock(&lock);
    return unused;
}

void pfsa_console_open(const char *program) {
    name = program;
    on_terminal = isatty(STDERR_FILENO);
}

void pfsa_console_show_progress(void) {
    running = on_terminal && pthread_create(&painter, NULL, run_painter, NULL) == 0;
}

void pfsa_console_close(void) {
    if (!running)
        return;
    pthread_mutex_lock(&lock);
    closing = true;
    pthread_cond_signal(&wake);
    pthread_mutex_unlock(&lock);
    pthread_join(painter, NULL);
}

void pfsa_console_clear(void) {
    struct flock any = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (!on_terminal)
        return;
    pthread_mutex_lock(&lock);
    if (slot >= 0 || (fcntl(STDERR_FILENO, F_GETLK, &any) == 0 && any.l_type != F_UNLCK))
        put("\r\033[K");
    pthread_mutex_unlock(&lock);
}

void pfsa_console_say(const char *kind, const char *text) {
    char printable[3000], line[3100];
    pfsa_text_make_printable(printable, sizeof printable, text);
    snprintf(line, sizeof line, "%s: %s%s\n", name, kind, printable);
    pfsa_console_clear();
    put(line);
}

void pfsa_console_add_work(int change) {
    n_working += change;
}

void pfsa_console_add_result(void) {
    n_results++;
}
