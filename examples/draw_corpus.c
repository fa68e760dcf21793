/* Draws five strings with exactly 20 b in all, through the public headers alone.
 *
 *     cc draw_corpus.c $(pkg-config --cflags --libs pfsa) && ./a.out */
#include <pfsa/sampler.h>

#include <stdio.h>

/* Strings over a and b, with an even number of b. */
static bool build(pfsa_arena *arena, const pfsa_fsa **fsa, pfsa_error *err) {
    pfsa_builder *builder;
    return pfsa_builder_new(arena, &builder, err) == PFSA_OK &&
           pfsa_builder_add_start(builder, "even", 1, err) == PFSA_OK &&
           pfsa_builder_add_arc(builder, "even", "a", "even", 0.5, err) == PFSA_OK &&
           pfsa_builder_add_arc(builder, "even", "b", "odd", 0.25, err) == PFSA_OK &&
           pfsa_builder_add_stop(builder, "even", 0.25, err) == PFSA_OK &&
           pfsa_builder_add_arc(builder, "odd", "a", "odd", 0.5, err) == PFSA_OK &&
           pfsa_builder_add_arc(builder, "odd", "b", "even", 0.5, err) == PFSA_OK &&
           pfsa_builder_finish(builder, fsa, err) == PFSA_OK;
}

static bool draw(pfsa_arena *arena, pfsa_error *err) {
    const pfsa_fsa *fsa;
    const pfsa_event *event;
    const pfsa_bins *bins;
    const pfsa_sampler *sampler;
    const pfsa_corpus *corpus;
    if (!build(arena, &fsa, err) ||
        pfsa_event_parse(arena, fsa, "symbol:b", &event, err) != PFSA_OK ||
        pfsa_bins_new(arena, event, NULL, &bins, err) != PFSA_OK ||
        pfsa_sampler_total(arena, bins, 5, 20, 20, &sampler, err) != PFSA_OK ||
        pfsa_sampler_draw(arena, sampler, 0, &corpus, err) != PFSA_OK)
        return false;

    printf("# log propensity %.6f\n", pfsa_sampler_log_propensity(sampler));
    for (size_t i = 0; i < pfsa_corpus_count_strings(corpus); i++) {
        size_t length;
        const int32_t *symbols = pfsa_corpus_string(corpus, i, &length);
        for (size_t at = 0; at < length; at++)
            printf("%s%s", at ? " " : "", pfsa_fsa_symbol_name(fsa, (size_t)symbols[at]));
        printf("\n");
    }
    return true;
}

int main(void) {
    pfsa_error err = {PFSA_ENOMEM, "out of memory"};
    pfsa_arena *arena = pfsa_arena_new();
    bool drawn = arena && draw(arena, &err);
    if (!drawn)
        (void)fprintf(stderr, "draw_corpus: %s\n", err.message);
    pfsa_arena_free(arena);
    return !drawn;
}
