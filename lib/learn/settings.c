#include "learn/settings.h"

#include "base/names.h"
#include "learn/model.h"
#include "learn/valid.h"

#include <stdio.h>
#include <string.h>

enum {
    TRANSFORMER = 1 << PFSA_ARCH_TRANSFORMER,
    NETWORKS = 1 << PFSA_ARCH_LSTM | TRANSFORMER,
    BIVAE = 1 << PFSA_ARCH_BIVAE,
    NGRAM = 1 << PFSA_ARCH_NGRAM,
    COUNTERS = 1 << PFSA_ARCH_COUNTS | NGRAM
};

#define INT(field) PFSA_SETTING_INT, offsetof(pfsa_settings, field)
#define REAL(field) PFSA_SETTING_REAL, offsetof(pfsa_settings, field)
#define CHOICE(field) PFSA_SETTING_CHOICE, offsetof(pfsa_settings, field)

const pfsa_setting pfsa_setting_table[] = {
    {"params", INT(params), NETWORKS, 1, PFSA_MAX_PARAMS, .help = "the budget of parameters"},
    {"layers", INT(layers), NETWORKS, 1, 64, .help = "layers of the network"},
    {"width", INT(width), NETWORKS | BIVAE, 1, PFSA_MAX_WIDTH,
     .help = "units in a layer, in place of --params (32 for bivae)"},
    {"heads", INT(heads), TRANSFORMER, 1, 256, .help = "attention heads"},
    {"loss", CHOICE(loss), NETWORKS, 0, 1, .choices = "kl|nll",
     .help = "kl or nll (default: kl, but nll for imported strings)"},
    {"lr", REAL(lr), NETWORKS | BIVAE, 0, 1e30, .above = true, .help = "Adam's first rate"},
    {"batch-tokens", INT(batch_tokens), NETWORKS, 1, 1e6, .help = "the most tokens in a batch"},
    {"dropout", REAL(dropout), NETWORKS, 0, 1, .below = true, .help = "the share of units dropped"},
    {"clip", REAL(clip), NETWORKS | BIVAE, 0, 1e30, .above = true,
     .help = "the largest L2 norm of a gradient (default: 5, but 1 for bivae)"},
    {"lr-patience", INT(lr_patience), NETWORKS, 1, 1e6,
     .help = "epochs without gain before the rate is halved"},
    {"patience", INT(patience), NETWORKS, 1, 1e6,
     .help = "epochs without gain before training stops"},
    {"max-epochs", INT(max_epochs), NETWORKS, 1, 1e6, .help = "the most epochs"},
    {"valid", INT(valid), NETWORKS | BIVAE | COUNTERS, 0, 1e7, .help = "validation strings"},
    {"smoothing", REAL(smoothing), COUNTERS, 0, 1e12, .help = "what is added to each count"},
    {"ngram-order", INT(ngram_order), NGRAM, 1, PFSA_MAX_NGRAM_ORDER,
     .help = "tokens in an n-gram, the predicted one included"},
    {"latents", INT(latents), BIVAE, 1, 64, .help = "values of each of the bivae's latents"},
    {"generator", CHOICE(generator), BIVAE, 0, 1, .choices = "markov|lstm",
     .help = "markov, which sees the last symbol and latent, or lstm"},
    {"prune", REAL(prune), BIVAE, 0, 1, .below = true,
     .help = "zero the generator's probabilities below this"},
    {"restarts", INT(restarts), BIVAE, 1, 1000, .help = "runs of the bivae; the best is kept"},
    {"steps", INT(steps), BIVAE, 1, 1e8, .help = "updates in a run of the bivae"},
    {"batch-strings", INT(batch_strings), BIVAE, 1, 1e6, .help = "strings in a batch of the bivae"},
    {"beam", INT(beam), BIVAE, 1, 256,
     .help = "pasts kept for each latent, to score the lstm generator"},
    {0}};

pfsa_settings pfsa_settings_default(pfsa_arch arch) {
    pfsa_settings settings = {.arch = arch,
                              .valid = PFSA_DEFAULT_VALID,
                              .params = 128000,
                              .layers = 2,
                              .heads = 4,
                              .loss = PFSA_LOSS_KL,
                              .lr = 0.01,
                              .dropout = 0.1,
                              .clip = 5,
                              .batch_tokens = 128,
                              .lr_patience = 5,
                              .patience = 10,
                              .max_epochs = 200,
                              .smoothing = 0.5,
                              .ngram_order = 3,
                              .latents = 8,
                              .restarts = 3,
                              .steps = 1000,
                              .batch_strings = 256,
                              .beam = 4,
                              .generator = PFSA_GENERATOR_MARKOV};
    if (arch == PFSA_ARCH_BIVAE) {
        settings.width = 32;
        settings.clip = 1;
    }
    return settings;
}

static const char *const arch_names[PFSA_N_ARCHS] = {"lstm", "transformer", "bivae", "counts",
                                                     "ngram"};

const char *pfsa_arch_name(pfsa_arch arch) {
    return arch_names[arch];
}

pfsa_status pfsa_arch_find(const char *name, pfsa_arch *arch, pfsa_error *err) {
    for (int i = 0; i < PFSA_N_ARCHS; i++)
        if (strcmp(name, arch_names[i]) == 0) {
            *arch = (pfsa_arch)i;
            return PFSA_OK;
        }
    pfsa_names_suggest(arch_names, PFSA_N_ARCHS, name, "architecture", err);
    return err->status = PFSA_EDATA;
}

static bool is_field(const pfsa_setting *setting, size_t offset) {
    return setting->offset == offset;
}

bool pfsa_setting_applies(const pfsa_setting *setting, const pfsa_settings *settings) {
    if (!(setting->archs >> settings->arch & 1))
        return false;
    if (is_field(setting, offsetof(pfsa_settings, params)))
        return settings->width == 0;
    if (is_field(setting, offsetof(pfsa_settings, beam)))
        return settings->generator == PFSA_GENERATOR_LSTM;
    return true;
}

double pfsa_setting_get(const pfsa_setting *setting, const pfsa_settings *settings) {
    const void *field = (const char *)settings + setting->offset;
    if (setting->kind == PFSA_SETTING_REAL)
        return *(const double *)field;
    return setting->kind == PFSA_SETTING_INT ? (double)*(const int64_t *)field
                                             : *(const int *)field;
}

void pfsa_setting_set(const pfsa_setting *setting, pfsa_settings *settings, double value) {
    void *field = (char *)settings + setting->offset;
    if (setting->kind == PFSA_SETTING_REAL)
        *(double *)field = value;
    else if (setting->kind == PFSA_SETTING_INT)
        *(int64_t *)field = (int64_t)value;
    else
        *(int *)field = (int)value;
}

pfsa_digits pfsa_setting_text(const pfsa_setting *setting, const pfsa_settings *settings) {
    double value = pfsa_setting_get(setting, settings);
    if (setting->kind != PFSA_SETTING_CHOICE || value < 0 || value > setting->high)
        return pfsa_text_real(value);
    const char *word = setting->choices;
    for (int i = 0; i < (int)value; i++)
        word += strcspn(word, "|") + 1;
    pfsa_digits digits;
    snprintf(digits.text, sizeof digits.text, "%.*s", (int)strcspn(word, "|"), word);
    return digits;
}

static bool in_range(const pfsa_setting *setting, double value) {
    return (setting->above ? value > setting->low : value >= setting->low) &&
           (setting->below ? value < setting->high : value <= setting->high);
}

pfsa_status pfsa_settings_check(const pfsa_settings *settings, pfsa_error *err) {
    for (const pfsa_setting *setting = pfsa_setting_table; setting->name; setting++) {
        double value = pfsa_setting_get(setting, settings);
        bool unset = is_field(setting, offsetof(pfsa_settings, width)) && value == 0 &&
                     settings->arch != PFSA_ARCH_BIVAE;
        if (pfsa_setting_applies(setting, settings) && !unset && !in_range(setting, value))
            return pfsa_fail(err, PFSA_EUSAGE, "--%s: %s is outside %c%s, %s%c", setting->name,
                             pfsa_text_real(value).text, setting->above ? '(' : '[',
                             pfsa_text_real(setting->low).text, pfsa_text_real(setting->high).text,
                             setting->below ? ')' : ']');
    }
    if (settings->arch == PFSA_ARCH_TRANSFORMER && settings->width % settings->heads != 0)
        return pfsa_fail(err, PFSA_EUSAGE,
                         "--width: %d units cannot be shared among %d heads; "
                         "make it a multiple of --heads",
                         (int)settings->width, (int)settings->heads);
    return PFSA_OK;
}

const char *pfsa_settings_name(pfsa_arena *arena, const pfsa_settings *settings,
                               const pfsa_settings *defaults) {
    const char *name = pfsa_arch_name(settings->arch);
    for (const pfsa_setting *setting = pfsa_setting_table; setting->name; setting++)
        if (pfsa_setting_applies(setting, settings) &&
            pfsa_setting_get(setting, settings) != pfsa_setting_get(setting, defaults))
            name = pfsa_text_format(arena, "%s,%s=%s", name, setting->name,
                                    pfsa_setting_text(setting, settings).text);
    return name;
}
