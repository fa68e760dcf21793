/* Events: what is counted in a string. An event gives a whole number to each start, arc and stop
 * of one automaton, and a string's count is the sum along the path that made it. */
#ifndef PFSA_EVENT_H
#define PFSA_EVENT_H

#include "pfsa/fsa.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An event borrows its automaton, which must outlive it. */
typedef struct pfsa_event pfsa_event;

/* The event that `text` names, as in binpush(1): "symbol:A", "state:Q", "visit:Q", "arc:Q:A",
 * "arc:Q:A:R", "any", or several of these between "+". A backslash escapes + : * ? and itself.
 * Fails with PFSA_EUSAGE for bad syntax, and with PFSA_EDATA for a name that the automaton lacks.
 */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_event_parse(pfsa_arena *arena, const pfsa_fsa *fsa,
                                                    const char *text, const pfsa_event **event,
                                                    pfsa_error *err);

/* The count of a start in `target` (`source` and `symbol` are NULL), of a stop in `source` (the
 * other two are NULL), or of an arc (with a NULL `target`, of each that has this source and
 * symbol). */
typedef struct pfsa_count {
    const char *source, *symbol, *target;
    int32_t count;
} pfsa_count;

/* The event with these counts, and 0 elsewhere. Counts given to the same step add up.
 * Fails with PFSA_EDATA for a step that the automaton lacks, or a count outside 0..1,000,000. */
PFSA_API PFSA_MUST_USE pfsa_status pfsa_event_from_counts(pfsa_arena *arena, const pfsa_fsa *fsa,
                                                          const pfsa_count *counts, size_t n_counts,
                                                          const pfsa_event **event,
                                                          pfsa_error *err);

/* The event's name, which belongs to it. That of a parsed event parses back. */
PFSA_API const char *pfsa_event_name(const pfsa_event *event);

#ifdef __cplusplus
}
#endif
#endif
