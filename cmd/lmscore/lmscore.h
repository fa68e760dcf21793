/* What the files of lmscore share. */
#ifndef PFSA_CMD_LMSCORE_H
#define PFSA_CMD_LMSCORE_H

#include "cli/cli.h"
#include "learn/model.h"

/* What a trial is scored under: its model, or else its automaton. */
typedef struct subject {
    const pfsa_fsa *fsa;     /* NULL if the trial has none */
    const pfsa_model *model; /* likewise; one of the two is there */
    const char *learner;     /* "automaton" without a model */
    pfsa_names alphabet;
} subject;

PFSA_MUST_USE pfsa_status subject_read(pfsa_job *job, subject *under, pfsa_error *err);

/* As pfsa_model_score, for either kind of subject. */
PFSA_MUST_USE pfsa_status subject_score(pfsa_arena *arena, const subject *under,
                                        const pfsa_corpus *strings, double *log_probs,
                                        double *log_laws, pfsa_error *err);

#endif
