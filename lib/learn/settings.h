/* What a learner is told to do. One table describes every setting, and the options of lmtrain, a
 * learner's name and the settings of a saved model all follow from it. */
#ifndef PFSA_LEARN_SETTINGS_H
#define PFSA_LEARN_SETTINGS_H

#include "base/text.h"

typedef enum pfsa_arch {
    PFSA_ARCH_LSTM,
    PFSA_ARCH_TRANSFORMER,
    PFSA_ARCH_BIVAE,
    PFSA_ARCH_COUNTS,
    PFSA_ARCH_NGRAM,
    PFSA_N_ARCHS
} pfsa_arch;

#define PFSA_ARCH_NAMES "lstm|transformer|bivae|counts|ngram"
#define PFSA_MAX_WIDTH 4096
#define PFSA_MAX_NGRAM_ORDER 32

enum { PFSA_LOSS_KL, PFSA_LOSS_NLL };
enum { PFSA_GENERATOR_MARKOV, PFSA_GENERATOR_LSTM };

/* A setting that does not apply to `arch` is ignored. */
typedef struct pfsa_settings {
    pfsa_arch arch;
    int64_t valid; /* validation strings */

    /* lstm and transformer; width, lr and clip are the bivae's too */
    int64_t params, layers, heads;
    int64_t width; /* 0 to follow `params`; never 0 in a network's pfsa_model */
    int loss;
    double lr, dropout, clip;
    int64_t batch_tokens, lr_patience, patience, max_epochs;

    /* counts and ngram */
    double smoothing;
    int64_t ngram_order;

    /* bivae */
    int64_t latents, restarts, steps, batch_strings, beam;
    int generator;
    double prune;
} pfsa_settings;

typedef enum pfsa_setting_kind {
    PFSA_SETTING_INT,   /* an int64_t */
    PFSA_SETTING_REAL,  /* a double */
    PFSA_SETTING_CHOICE /* an int: the index in `choices` */
} pfsa_setting_kind;

typedef struct pfsa_setting {
    const char *name; /* as the option is spelled */
    pfsa_setting_kind kind;
    size_t offset;  /* in pfsa_settings */
    unsigned archs; /* bit `arch` is set where it applies */
    double low, high;
    bool above, below;   /* whether `low` and `high` themselves are refused */
    const char *choices; /* between bars */
    const char *help;
} pfsa_setting;

/* Ends with a NULL name. Its order is that of a learner's name, and so is part of every id. */
extern const pfsa_setting pfsa_setting_table[];

pfsa_settings pfsa_settings_default(pfsa_arch arch);

const char *pfsa_arch_name(pfsa_arch arch);

/* Whether it is one of the two left-to-right networks. */
static inline bool pfsa_arch_is_network(pfsa_arch arch) {
    return arch == PFSA_ARCH_LSTM || arch == PFSA_ARCH_TRANSFORMER;
}

/* Whether the learner is shown the automaton's next-symbol laws, and not just the strings. */
static inline bool pfsa_settings_use_laws(const pfsa_settings *settings) {
    return pfsa_arch_is_network(settings->arch) && settings->loss == PFSA_LOSS_KL;
}

/* PFSA_EDATA for an unknown name. */
PFSA_MUST_USE pfsa_status pfsa_arch_find(const char *name, pfsa_arch *arch, pfsa_error *err);

/* Whether a setting can change what is learned under these settings. */
bool pfsa_setting_applies(const pfsa_setting *setting, const pfsa_settings *settings);

/* Any kind of setting as a number, and as a user would type it. */
double pfsa_setting_get(const pfsa_setting *setting, const pfsa_settings *settings);
void pfsa_setting_set(const pfsa_setting *setting, pfsa_settings *settings, double value);
pfsa_digits pfsa_setting_text(const pfsa_setting *setting, const pfsa_settings *settings);

/* PFSA_EUSAGE, naming the option, if a setting is out of range or two of them disagree. */
PFSA_MUST_USE pfsa_status pfsa_settings_check(const pfsa_settings *settings, pfsa_error *err);

/* The architecture, then the settings that apply and differ from `defaults`:
 * "transformer,lr=0.001". Fails as pfsa_text_format does. */
const char *pfsa_settings_name(pfsa_arena *arena, const pfsa_settings *settings,
                               const pfsa_settings *defaults);

#endif
