/* The distinct prefixes of a list of strings, so that each is scored once. */
#ifndef PFSA_LEARN_TRIE_H
#define PFSA_LEARN_TRIE_H

#include "fsa/corpus.h"

/* Nodes are numbered depth first, by symbol; node 0 is the empty prefix. So a parent comes before
 * its children, and the numbering does not depend on the order of the strings. */
typedef struct pfsa_trie {
    size_t n_nodes;
    int32_t *parent; /* [n_nodes]; -1 for node 0 */
    int32_t *symbol; /* [n_nodes]: the prefix's last; -1 for node 0 */
    int32_t *depth;  /* [n_nodes]: its length */
    size_t n_strings;
    int32_t *node; /* [n_strings]: where each string ends */
    /* The strings that end at a node: first_string[node], then next_string[string], until -1. */
    int32_t *first_string, *next_string;
} pfsa_trie;

/* One sort of the strings, and one pass. PFSA_ELIMIT past 2^31 - 1 nodes or strings. */
PFSA_MUST_USE pfsa_status pfsa_trie_make(pfsa_arena *arena, const pfsa_corpus *strings,
                                         pfsa_trie *trie, pfsa_error *err);

#endif
