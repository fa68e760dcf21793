/* A list of strings over an automaton's symbols. */
#ifndef PFSA_CORPUS_H
#define PFSA_CORPUS_H

#include "pfsa/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pfsa_corpus pfsa_corpus;

PFSA_API size_t pfsa_corpus_count_strings(const pfsa_corpus *corpus);

/* The symbols of one string, which belong to the corpus, and their number in *length.
 * NULL, with a length of 0, for an index out of range. */
PFSA_API const int32_t *pfsa_corpus_string(const pfsa_corpus *corpus, size_t index, size_t *length);

#ifdef __cplusplus
}
#endif
#endif
