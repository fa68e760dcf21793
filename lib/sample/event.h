/* The inside of an event, and counting it in a corpus. */
#ifndef PFSA_SAMPLE_EVENT_H
#define PFSA_SAMPLE_EVENT_H

#include "fsa/corpus.h"
#include "pfsa/event.h"

/* The most that one start, arc or stop may count. */
#define PFSA_MAX_STEP_COUNT 1000000

typedef enum pfsa_event_kind {
    PFSA_EVENT_SYMBOL,
    PFSA_EVENT_STATE,
    PFSA_EVENT_VISIT,
    PFSA_EVENT_ARC,
    PFSA_EVENT_ANY,
    PFSA_EVENT_UNION, /* TERM+TERM */
    PFSA_EVENT_FILE   /* any counts; the name is "file:" and a hash of them */
} pfsa_event_kind;

struct pfsa_event {
    const pfsa_fsa *fsa;
    const char *name;
    pfsa_event_kind kind;
    int32_t state;         /* Q of state:Q and visit:Q; otherwise -1 */
    int32_t *start, *stop; /* [n_states]: the counts */
    int32_t *arc;          /* [n_arcs] */
};

/* "symbol", "state", "visit", "arc", "any", "union" or "file". */
const char *pfsa_event_kind_name(pfsa_event_kind kind);

/* A state's or a symbol's name as it stands in the name of an event. Fails as text does. */
const char *pfsa_event_escape(pfsa_arena *arena, const char *name);

/* An event of kind PFSA_EVENT_FILE that counts nothing yet. */
PFSA_MUST_USE pfsa_status pfsa_event_new(pfsa_arena *arena, const pfsa_fsa *fsa, pfsa_event **event,
                                         pfsa_error *err);

/* The count of one string of a corpus that has paths; 0 for a string without one. O(length). */
int64_t pfsa_event_count_string(const pfsa_event *event, const pfsa_corpus *corpus, size_t index);

typedef struct pfsa_tally {
    int64_t count;      /* occurrences in all */
    int64_t in_strings; /* strings with at least one */
} pfsa_tally;

/* The same over the whole corpus. O(symbols). */
pfsa_tally pfsa_event_count(const pfsa_event *event, const pfsa_corpus *corpus);

#endif
