/* Small requests are cut from shared chunks; large ones get a block of their own. */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise
#include "base/arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define PFSA_ASAN
#endif
#endif

/* Under AddressSanitizer every request is a block, so that it sees each overrun. */
#if defined(__SANITIZE_ADDRESS__) || defined(PFSA_ASAN)
#include <sanitizer/asan_interface.h>
#define OWN_BLOCK_BYTES 0
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define OWN_BLOCK_BYTES 2048
#endif
#define CHUNK_BYTES 8192

/* Something to release, in a list that it can leave in constant time. */
typedef struct owned {
    struct owned *next, **from;
    void (*release)(void *);
    void *object;
} owned;

struct pfsa_arena {
    owned link;      /* in the parent's `objects`, if there is a parent */
    owned *objects;  /* children and deferred calls, released first */
    owned *blocks;   /* each just before the memory that it owns */
    char *free_from; /* in the latest chunk */
    size_t free_bytes;
    bool failed;
};

static void enlist(owned **list, owned *item, void (*release)(void *), void *object) {
    *item = (owned){*list, list, release, object};
    if (*list)
        (*list)->from = &item->next;
    *list = item;
}

static void delist(owned *item) {
    if (!item->from)
        return;
    *item->from = item->next;
    if (item->next)
        item->next->from = item->from;
    item->from = NULL;
}

static void release_all(owned **list) {
    while (*list) {
        owned *item = *list;
        *list = item->next;
        if (item->next)
            item->next->from = list;
        item->from = NULL;
        item->release(item->object);
    }
}

pfsa_arena *pfsa_arena_new(void) {
    return calloc(1, sizeof(pfsa_arena));
}

void pfsa_arena_free(pfsa_arena *arena) {
    if (!arena)
        return;
    delist(&arena->link);
    release_all(&arena->objects);
    release_all(&arena->blocks);
    free(arena);
}

/* Touching a large block for the first time costs more in page faults than most work on it. */
static void prefer_huge_pages(char *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    const size_t page = (size_t)2 << 20, lead = -(uintptr_t)block & (page - 1);
    if (bytes >= 2 * page)
        (void)madvise(block + lead, (bytes - lead) & ~(page - 1), MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

static void *new_block(pfsa_arena *arena, size_t bytes) {
    size_t total = pfsa_size_add(bytes, sizeof(owned) + PFSA_ALIGN);
    char *raw = total <= PTRDIFF_MAX ? calloc(1, total) : NULL;
    if (!raw) {
        arena->failed = true;
        return NULL;
    }
    prefer_huge_pages(raw, total);
    size_t lead = sizeof(owned) + (-(uintptr_t)(raw + sizeof(owned)) & (PFSA_ALIGN - 1));
    enlist(&arena->blocks, (owned *)(raw + lead) - 1, free, raw);
    ASAN_POISON_MEMORY_REGION(raw + lead + bytes, total - lead - bytes);
    return raw + lead;
}

static bool has_own_block(size_t bytes) {
    return pfsa_size_add(bytes, 1) > OWN_BLOCK_BYTES;
}

void *pfsa_arena_alloc(pfsa_arena *arena, size_t count, size_t size) {
    size_t bytes = pfsa_size_mul(count, size);
    if (has_own_block(bytes))
        return new_block(arena, bytes);
    size_t align = bytes >= PFSA_ALIGN ? PFSA_ALIGN : _Alignof(max_align_t);
    size_t padding = -(uintptr_t)arena->free_from & (align - 1);
    if (padding + bytes >= arena->free_bytes) {
        char *chunk = new_block(arena, CHUNK_BYTES);
        if (!chunk)
            return NULL;
        arena->free_from = chunk;
        arena->free_bytes = CHUNK_BYTES;
        padding = 0;
    }
    char *memory = arena->free_from + padding;
    arena->free_from = memory + bytes;
    arena->free_bytes -= padding + bytes;
    return memory;
}

void *pfsa_arena_copy(pfsa_arena *arena, const void *from, size_t count, size_t size) {
    void *copy = pfsa_arena_alloc(arena, count, size);
    if (copy && count)
        memcpy(copy, from, count * size);
    return copy;
}

void *pfsa_arena_grow(pfsa_arena *arena, void *items, size_t *capacity, size_t count, size_t size) {
    if (items && count <= *capacity)
        return items;
    size_t room = pfsa_size_add(pfsa_size_mul(*capacity, 2), 4);
    room = room > count ? room : count;
    void *grown = pfsa_arena_alloc(arena, room, size);
    if (!grown)
        return NULL;
    if (items && *capacity) {
        memcpy(grown, items, *capacity * size);
        if (has_own_block(*capacity * size)) {
            owned *block = (owned *)items - 1;
            delist(block);
            free(block->object);
        }
    }
    *capacity = room;
    return grown;
}

static void release_child(void *child) {
    pfsa_arena_free(child);
}

pfsa_arena *pfsa_arena_child(pfsa_arena *parent) {
    pfsa_arena *child = pfsa_arena_new();
    if (child)
        enlist(&parent->objects, &child->link, release_child, child);
    else
        parent->failed = true;
    return child;
}

pfsa_status pfsa_arena_defer(pfsa_arena *arena, void (*release)(void *), void *object,
                             pfsa_error *err) {
    owned *item = pfsa_arena_alloc(arena, 1, sizeof *item);
    if (!item) {
        release(object);
        return pfsa_fail_memory(err);
    }
    enlist(&arena->objects, item, release, object);
    return PFSA_OK;
}

pfsa_status pfsa_arena_check(const pfsa_arena *arena, pfsa_error *err) {
    return arena->failed ? pfsa_fail_memory(err) : PFSA_OK;
}
