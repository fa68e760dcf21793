/* Drawing strings with no constraint. */
#ifndef PFSA_SAMPLE_FREE_H
#define PFSA_SAMPLE_FREE_H

#include "base/random.h"
#include "fsa/corpus.h"

/* The default limit on the symbols of one corpus. Each takes 8 bytes, with its arc. */
#define PFSA_DEFAULT_MAX_SYMBOLS 100000000

/* Fills *corpus with n_strings independent strings and their paths. The first strings do not depend
 * on n_strings. Fails with PFSA_ELIMIT, giving the expected length, if the corpus is expected to
 * pass max_symbols (at once) or does pass it. One linear solve, then constant time a symbol. */
PFSA_MUST_USE pfsa_status pfsa_corpus_draw_free(pfsa_arena *arena, const pfsa_fsa *fsa,
                                                size_t n_strings, size_t max_symbols, pfsa_rng *rng,
                                                pfsa_corpus *corpus, pfsa_error *err);

#endif
