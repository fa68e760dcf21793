/* The `model` field of a trial, and the table `curve`.
 *
 * model.learner     text: the architecture and its non-default settings
 * model.arch        text: lstm, transformer, bivae, counts or ngram
 * model.replicate   integer: which of lmtrain's --repeat, from 0
 * model.settings    map: each setting that applies, under its option's name; width is resolved
 * model.alphabet    list of texts: the symbols. Index len(alphabet) is the stop, and the start
 * model.params      integer: the number of elements in all tensors
 * model.backend     text, for networks: what did the arithmetic
 * model.valid_loss  float, in nats a token, of the checkpoint kept; nil without validation strings
 * model.capped      boolean: training ended at --max-epochs
 * model.curve       map of equally long lists: epoch, tokens (integers), lr, train_loss, valid_loss
 *                   and, for bivae, reconstruction and regularisation (floats, or nil)
 * model.tensors     map of arrays, by name; kldecomp drops it unless told to keep it
 *
 * A skipped trial may have only learner, arch and replicate. */
#ifndef PFSA_IO_MODEL_H
#define PFSA_IO_MODEL_H

#include "io/field.h"
#include "learn/model.h"

/* Sets what names a model before it is trained: learner, arch and replicate. Borrows `learner`. */
void pfsa_trial_name_model(pfsa_arena *arena, pfsa_value *trial, const char *learner,
                           pfsa_arch arch, int64_t replicate);

/* Adds all the rest to `model`. Borrows from the model and the alphabet. */
void pfsa_trial_set_model(pfsa_arena *arena, pfsa_value *trial, const pfsa_model *model,
                          const pfsa_names *alphabet);

/* Reads `model`, and its alphabet unless that is NULL, and checks its tensors against its settings.
 * `fsa` is the trial's automaton, or NULL if it has none; their symbols must agree. */
PFSA_MUST_USE pfsa_status pfsa_trial_get_model(pfsa_arena *arena, const pfsa_value *trial,
                                               const pfsa_fsa *fsa, pfsa_model *model,
                                               pfsa_names *alphabet, pfsa_error *err);

/* Reads model.curve alone. */
PFSA_MUST_USE pfsa_status pfsa_trial_get_curve(pfsa_arena *arena, const pfsa_value *trial,
                                               pfsa_epoch **curve, size_t *n_epochs,
                                               pfsa_error *err);

/* Removes the tensors from `model`, and keeps what describes them. */
void pfsa_trial_drop_tensors(pfsa_arena *arena, pfsa_value *trial);

#endif
