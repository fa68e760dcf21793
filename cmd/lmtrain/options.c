/* The options that follow from the table of settings, and the recipes that they make. */
#include "lmtrain.h"

#include <string.h>

enum { MAX_OPTIONS = 64 };

/* Where each setting's option is parsed to. */
static struct {
    int64_t integer;
    double real;
    int choice;
    pfsa_digits fallback;
} parsed[MAX_OPTIONS];

/* Whether a setting has one default for all learners and corpora, and which. */
static bool common_default(const pfsa_setting *setting, pfsa_digits *text) {
    bool found = false;
    for (int arch = 0; arch < PFSA_N_ARCHS; arch++) {
        if (!(setting->archs >> arch & 1))
            continue;
        pfsa_settings defaults = pfsa_settings_default((pfsa_arch)arch);
        pfsa_digits own = pfsa_setting_text(setting, &defaults);
        if (found && strcmp(own.text, text->text) != 0)
            return false;
        *text = own;
        found = true;
    }
    return setting->offset != offsetof(pfsa_settings, loss);
}

static pfsa_option setting_option(size_t row) {
    const pfsa_setting *setting = &pfsa_setting_table[row];
    pfsa_option option = {.name = setting->name, .help = setting->help};
    if (common_default(setting, &parsed[row].fallback))
        option.fallback = parsed[row].fallback.text;
    if (setting->kind == PFSA_SETTING_CHOICE) {
        option.value = "NAME";
        option.choice = &parsed[row].choice;
        option.choices = setting->choices;
        return option;
    }
    option.value = setting->kind == PFSA_SETTING_INT ? "N" : "X";
    option.integer = setting->kind == PFSA_SETTING_INT ? &parsed[row].integer : NULL;
    option.real = setting->kind == PFSA_SETTING_REAL ? &parsed[row].real : NULL;
    option.low = setting->low;
    option.high = setting->high;
    option.above = setting->above;
    option.below = setting->below;
    return option;
}

const pfsa_option *options_join(const pfsa_option *own) {
    static pfsa_option joined[MAX_OPTIONS + 1];
    size_t count = 0;
    while (own->name)
        joined[count++] = *own++;
    for (size_t row = 0; pfsa_setting_table[row].name && count < MAX_OPTIONS; row++)
        joined[count++] = setting_option(row);
    return joined;
}

static double parsed_value(size_t row) {
    pfsa_setting_kind kind = pfsa_setting_table[row].kind;
    if (kind == PFSA_SETTING_REAL)
        return parsed[row].real + 0.0; /* -0 is 0 */
    return kind == PFSA_SETTING_INT ? (double)parsed[row].integer : parsed[row].choice;
}

pfsa_status options_recipe(pfsa_cli *cli, pfsa_arch arch, bool drawn, const char *valid_hash,
                           recipe *made, pfsa_error *err) {
    pfsa_settings defaults = pfsa_settings_default(arch);
    if (!drawn)
        defaults.loss = PFSA_LOSS_NLL;
    made->settings = defaults;
    for (size_t row = 0; pfsa_setting_table[row].name; row++)
        if (pfsa_cli_given(cli, pfsa_setting_table[row].name))
            pfsa_setting_set(&pfsa_setting_table[row], &made->settings, parsed_value(row));
    PFSA_TRY(pfsa_settings_check(&made->settings, err));
    made->name = pfsa_settings_name(cli->arena, &made->settings, &defaults);
    if (valid_hash)
        made->name = pfsa_text_format(cli->arena, "%s,valid-file=%s", made->name, valid_hash);
    return pfsa_arena_check(cli->arena, err);
}

void options_note_unused(pfsa_cli *cli, const recipe *recipes, size_t count) {
    for (const pfsa_setting *setting = pfsa_setting_table; setting->name; setting++) {
        bool unused = pfsa_cli_given(cli, setting->name);
        for (size_t i = 0; i < count; i++)
            unused = unused && !pfsa_setting_applies(setting, &recipes[i].settings);
        if (unused)
            pfsa_cli_note(cli, "--%s: has no effect on the learners that were asked for",
                          setting->name);
    }
}
