/* Events in a trial.
 *
 *   event           map    the event that the trial's rule is about
 *     name          text   as binpush's --event takes it, or "file:HASH"
 *     kind          text   symbol, state, visit, arc, any, union or file
 *     counts        map    only for the kind "file", as the name defines the others:
 *       start, stop <i4 [states]
 *       arc         <i4 [arcs]
 *     origin        map    only between binpush and cdraw, and only beside `events`:
 *       id          text   the id of the automaton's trial, which observational corpora extend
 *       skipped     bool   whether that trial was skipped before binpush
 *   events          list   of such maps: every event that binpush was given for the automaton. It
 *                          is on binpush's first trial of an automaton, and on observational
 *                          corpora, which have no `event`.
 *
 * `name` and `kind` are plain texts, and can be read without the automaton. */
#ifndef PFSA_IO_EVENT_H
#define PFSA_IO_EVENT_H

#include "io/field.h"
#include "sample/event.h"

/* The map that stands for an event. Borrows from it. */
pfsa_value pfsa_value_event(pfsa_arena *arena, const pfsa_event *event);

/* The same for an event that its name defines. */
pfsa_value pfsa_value_named_event(pfsa_arena *arena, const char *name);

/* The maps of the events that a corpus is measured by: `event` if the trial has one, else the items
 * of `events`, else none. Each has a text `name` and `kind`. */
PFSA_MUST_USE pfsa_status pfsa_trial_list_events(const pfsa_value *trial, const pfsa_value **maps,
                                                 size_t *count, pfsa_error *err);

/* Reads and checks one such map. O(states + arcs) time and memory: use a scratch arena when going
 * through a long list. */
PFSA_MUST_USE pfsa_status pfsa_event_read(pfsa_arena *arena, const pfsa_value *map,
                                          const pfsa_fsa *fsa, const pfsa_event **event,
                                          pfsa_error *err);

/* Removes `counts` from `event` and from each of `events`: for a trial that loses its arcs. */
void pfsa_trial_drop_event_counts(pfsa_arena *arena, pfsa_value *trial);

#endif
