#include "learn/trie.h"

#include <stdlib.h>

typedef struct entry {
    const int32_t *symbols;
    size_t length;
    int32_t index;
} entry;

static size_t shared_length(const entry *a, const entry *b) {
    size_t n = 0;
    while (n < a->length && n < b->length && a->symbols[n] == b->symbols[n])
        n++;
    return n;
}

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    size_t n = shared_length(a, b);
    if (n < a->length && n < b->length)
        return a->symbols[n] < b->symbols[n] ? -1 : 1;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return (a->index < b->index) - (a->index > b->index); /* the lists are built backwards */
}

/* In sorted order, each string branches off the one before it. */
static void link_nodes(const entry *sorted, pfsa_trie *trie) {
    int32_t node = 0, used = 1;
    trie->parent[0] = trie->symbol[0] = trie->first_string[0] = -1;
    for (size_t i = 0; i < trie->n_strings; i++) {
        const entry *string = &sorted[i];
        size_t shared = i ? shared_length(string - 1, string) : 0;
        while ((size_t)trie->depth[node] > shared)
            node = trie->parent[node];
        for (size_t at = shared; at < string->length; at++) {
            trie->parent[used] = node;
            trie->symbol[used] = string->symbols[at];
            trie->depth[used] = (int32_t)at + 1;
            trie->first_string[used] = -1;
            node = used++;
        }
        trie->node[string->index] = node;
        trie->next_string[string->index] = trie->first_string[node];
        trie->first_string[node] = string->index;
    }
}

pfsa_status pfsa_trie_make(pfsa_arena *arena, const pfsa_corpus *strings, pfsa_trie *trie,
                           pfsa_error *err) {
    size_t n_strings = strings->n_strings, n_nodes = 1;
    pfsa_arena *scratch;
    entry *sorted;
    PFSA_NEED(scratch = pfsa_arena_child(arena));
    PFSA_ALLOC(scratch, sorted, n_strings);
    for (size_t i = 0; i < n_strings; i++) {
        size_t length = pfsa_corpus_length(strings, i);
        sorted[i] =
            (entry){length ? strings->symbols + strings->offsets[i] : NULL, length, (int32_t)i};
    }
    qsort(sorted, n_strings, sizeof *sorted, compare_entries);
    for (size_t i = 0; i < n_strings; i++)
        n_nodes += sorted[i].length - (i ? shared_length(&sorted[i - 1], &sorted[i]) : 0);
    if (n_nodes > INT32_MAX || n_strings > INT32_MAX)
        return pfsa_fail(err, PFSA_ELIMIT, "over %d prefixes to score; use fewer strings",
                         INT32_MAX);

    *trie = (pfsa_trie){.n_nodes = n_nodes, .n_strings = n_strings};
    PFSA_ALLOC(arena, trie->parent, n_nodes);
    PFSA_ALLOC(arena, trie->symbol, n_nodes);
    PFSA_ALLOC(arena, trie->depth, n_nodes);
    PFSA_ALLOC(arena, trie->first_string, n_nodes);
    PFSA_ALLOC(arena, trie->node, n_strings);
    PFSA_ALLOC(arena, trie->next_string, n_strings);
    link_nodes(sorted, trie);
    pfsa_arena_free(scratch);
    return PFSA_OK;
}
