/* How a corpus was drawn: the fields that cdraw adds beside the strings (see io/trial.h).
 *
 *   corpus             map
 *     strings          int    how many; with `rule` and `level`, also on a skipped trial
 *     rule             text   observe, exactly, at-least, around, in-strings, each-exactly or
 *                             each-at-least; then ",times=N" or ",window=X" if not the default
 *     level            int    not for observe
 *     window           real   only for around
 *     count            int    of the event in all; not for observe
 *     in_strings       int    strings that have it at least once; not for observe
 *     log_propensity   real   of an unconstrained corpus meeting the rule */
#ifndef PFSA_IO_CORPORA_H
#define PFSA_IO_CORPORA_H

#include "io/trial.h"
#include "sample/event.h"

/* Adds the strings, the propensity and, unless it is NULL, the event's tally. Borrows the corpus.
 */
void pfsa_trial_set_drawn(pfsa_arena *arena, pfsa_value *trial, const pfsa_fsa *fsa,
                          const pfsa_corpus *corpus, const pfsa_tally *tally,
                          double log_propensity);

#endif
