/* The fields through which a learner outside the library is asked, and answers. A law has one entry
 * for each symbol of ask.alphabet, then one for stopping.
 *
 *   ask             map    added by kldecomp --ask
 *     alphabet      list   of texts: the symbols
 *     train, valid  map    the strings that lmtrain would use
 *       offsets     <i8 [strings + 1]  string i is data[offsets[i]:offsets[i + 1]]
 *       data        <i4 [symbols]
 *       laws        <f8 [symbols + strings, alphabet + 1]  the automaton's law, as probabilities,
 *                          before each symbol and the stop: string i has the rows from
 *                          offsets[i] + i to offsets[i + 1] + i, ends included
 *     prefixes      map    offsets and data: the distinct prefixes to score
 *     draws         <i4 [states, draws]  which prefixes were drawn from each state; -1 for a state
 *                          that is never visited
 *     seed          integer  below 2^31, from the trial's id: for the learner's own randomness
 *
 *   answer          map, or a list of maps for one trial each; added by the learner
 *     learner       text     its name in tables
 *     replicate     integer  from 0
 *     log_probs     <f4 or <f8 [prefixes, alphabet + 1], or a list of lists: its log law after each
 *                            prefix. Not needed in a skipped trial
 *     valid_loss    float    optional
 *     capped        boolean  optional: training ended at its limit
 */
#ifndef PFSA_IO_ASK_H
#define PFSA_IO_ASK_H

#include "io/field.h"
#include "measure/prefixes.h"

/* How far from 1 the sum of an answer's law may be. */
#define PFSA_ANSWER_TOLERANCE 1e-4

typedef struct pfsa_ask {
    pfsa_corpus train, valid;
    pfsa_prefixes prefixes;
    uint64_t seed;
} pfsa_ask;

/* Sets `ask`. Borrows from the question and the automaton. PFSA_ELIMIT if the laws are too many. */
PFSA_MUST_USE pfsa_status pfsa_trial_set_ask(pfsa_arena *arena, pfsa_value *trial,
                                             const pfsa_fsa *fsa, const pfsa_ask *ask,
                                             pfsa_error *err);

/* The maps of `answer`: none if the trial has no such field. */
PFSA_MUST_USE pfsa_status pfsa_trial_list_answers(const pfsa_value *trial, const pfsa_value **maps,
                                                  size_t *count, pfsa_error *err);

/* Makes one of those maps the trial's `answer`, and replaces `model` with what describes it. */
PFSA_MUST_USE pfsa_status pfsa_trial_take_answer(pfsa_arena *arena, pfsa_value *trial,
                                                 const pfsa_value *map, const char **learner,
                                                 int64_t *replicate, pfsa_error *err);

/* After that: reads the prefixes of `ask`, and reads and checks the log laws that answer them. */
PFSA_MUST_USE pfsa_status pfsa_trial_get_answer(pfsa_arena *arena, const pfsa_value *trial,
                                                const pfsa_fsa *fsa, pfsa_prefixes *prefixes,
                                                double **log_laws, pfsa_error *err);

#endif
