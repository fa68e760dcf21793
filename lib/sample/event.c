#include "sample/event.h"

#include "base/random.h"

#include <stdio.h>
#include <string.h>

#define SPECIAL "+:*?"
#define SYNTAX "use symbol:A, state:Q, visit:Q, arc:Q:A, arc:Q:A:R or any, with + between several"

/* In the order of pfsa_event_kind, with how many names follow each. */
static const struct {
    const char *word;
    int fewest, most;
} kinds[] = {{"symbol", 1, 1}, {"state", 1, 1}, {"visit", 1, 1}, {"arc", 2, 3},
             {"any", 0, 0},    {"union", 0, 0}, {"file", 0, 0}};

typedef struct term {
    pfsa_event_kind kind;
    const char *name[3]; /* unescaped; NULL beyond those given */
} term;

const char *pfsa_event_kind_name(pfsa_event_kind kind) {
    return kinds[kind].word;
}

const char *pfsa_event_escape(pfsa_arena *arena, const char *name) {
    return pfsa_text_escape(arena, name, SPECIAL);
}

const char *pfsa_event_name(const pfsa_event *event) {
    return event->name;
}

/* The kind whose word the text starts with, or PFSA_EVENT_FILE. */
static pfsa_event_kind first_kind(const char *text) {
    size_t length = strcspn(text, ":+");
    for (int kind = 0; kind <= PFSA_EVENT_ANY; kind++)
        if (strlen(kinds[kind].word) == length && strncmp(text, kinds[kind].word, length) == 0)
            return (pfsa_event_kind)kind;
    return PFSA_EVENT_FILE;
}

pfsa_event_kind pfsa_event_kind_of(const char *name) {
    for (const char *at = name; *at; at++) {
        if (*at == '+')
            return PFSA_EVENT_UNION;
        at += at[0] == '\\' && at[1];
    }
    return first_kind(name);
}

/* Unescapes the name at *text into *room, and moves both on. */
static pfsa_status read_name(const char **text, char **room, pfsa_error *err) {
    const char *at = *text;
    for (; *at && *at != ':' && *at != '+'; at++) {
        if (*at == '*' || *at == '?')
            return pfsa_fail(err, PFSA_EUSAGE,
                             "'%c' stands only in a whole pattern, like state:* or state:?3; "
                             "in a name, write \\%c",
                             *at, *at);
        if (*at == '\\' && (!*++at || !strchr(SPECIAL "\\", *at)))
            return pfsa_fail(err, PFSA_EUSAGE, "a backslash must come before one of + : * ? \\");
        *(*room)++ = *at;
    }
    if (at == *text)
        return pfsa_fail(err, PFSA_EUSAGE, "a name is missing; " SYNTAX);
    *(*room)++ = '\0';
    *text = at;
    return PFSA_OK;
}

/* Reads up to the next + or the end. `room` is as long as the text. */
static pfsa_status read_term(const char **text, char *room, term *found, pfsa_error *err) {
    *found = (term){.kind = first_kind(*text)};
    if (found->kind == PFSA_EVENT_FILE)
        return pfsa_fail(err, PFSA_EUSAGE, "not an event; " SYNTAX);
    *text += strlen(kinds[found->kind].word);
    int count = 0;
    while (**text == ':' && count < kinds[found->kind].most) {
        ++*text;
        found->name[count++] = room;
        PFSA_TRY(read_name(text, &room, err));
    }
    if (**text == ':')
        return pfsa_fail(err, PFSA_EUSAGE, "too many names; in a name, write \\: for a colon");
    if (count < kinds[found->kind].fewest)
        return pfsa_fail(err, PFSA_EUSAGE, "a name is missing; " SYNTAX);
    return PFSA_OK;
}

/* The arcs *first..*end-1 with this source, symbol and (unless it is NULL) target. */
static pfsa_status find_arcs(const pfsa_fsa *fsa, const char *const name[3], int32_t *first,
                             int32_t *end, pfsa_error *err) {
    int32_t source, symbol, target = -1;
    PFSA_TRY(pfsa_names_require(&fsa->states, name[0], "state", &source, err));
    PFSA_TRY(pfsa_names_require(&fsa->symbols, name[1], "symbol", &symbol, err));
    if (name[2])
        PFSA_TRY(pfsa_names_require(&fsa->states, name[2], "state", &target, err));
    *first = *end = -1;
    for (int32_t i = fsa->first_arc[source]; i < fsa->first_arc[source + 1]; i++)
        if (fsa->arcs[i].symbol == symbol && (target < 0 || fsa->arcs[i].target == target)) {
            *first = *first < 0 ? i : *first;
            *end = i + 1;
        }
    if (*first < 0)
        return pfsa_fail(err, PFSA_EDATA, "no arc from '%s' on '%s'%s%s%s; arc:* gives every arc",
                         name[0], name[1], name[2] ? " to '" : "", name[2] ? name[2] : "",
                         name[2] ? "'" : "");
    return PFSA_OK;
}

static pfsa_status mark_term(pfsa_event *event, const term *found, pfsa_error *err) {
    const pfsa_fsa *fsa = event->fsa;
    int32_t first = 0, end = fsa->n_arcs, symbol = -1;
    if (found->kind == PFSA_EVENT_SYMBOL) {
        PFSA_TRY(pfsa_names_require(&fsa->symbols, found->name[0], "symbol", &symbol, err));
    } else if (found->kind == PFSA_EVENT_ARC) {
        PFSA_TRY(find_arcs(fsa, found->name, &first, &end, err));
    } else if (found->kind != PFSA_EVENT_ANY) {
        PFSA_TRY(pfsa_names_require(&fsa->states, found->name[0], "state", &event->state, err));
        first = fsa->first_arc[event->state];
        end = fsa->first_arc[event->state + 1];
        if (found->kind == PFSA_EVENT_VISIT)
            event->stop[event->state] = 1;
    }
    for (int32_t i = first; i < end; i++)
        if (symbol < 0 || fsa->arcs[i].symbol == symbol)
            event->arc[i] = 1;
    return PFSA_OK;
}

/* Checks the syntax, and marks what the text counts if there is an event. */
static pfsa_status read_terms(pfsa_arena *arena, const char *text, pfsa_event *event,
                              pfsa_error *err) {
    char *room;
    PFSA_ALLOC(arena, room, strlen(text) + 1);
    const char *at = text;
    pfsa_status status;
    do {
        term found;
        status = read_term(&at, room, &found, err);
        if (status == PFSA_OK && event)
            status = mark_term(event, &found, err);
    } while (status == PFSA_OK && *at++ == '+');
    if (status != PFSA_OK)
        pfsa_error_locate(err, "event '%s'", text);
    return status;
}

static void name_by_hash(pfsa_event *event) {
    (void)snprintf(event->hash_name, sizeof event->hash_name, PFSA_FILE_EVENT "%.16s",
                   pfsa_hash_digits(event->hash).text);
}

pfsa_status pfsa_event_new(pfsa_arena *arena, const pfsa_fsa *fsa, pfsa_event **made,
                           pfsa_error *err) {
    pfsa_event *event;
    PFSA_ALLOC(arena, event, 1);
    *event = (pfsa_event){fsa, event->hash_name, PFSA_EVENT_FILE, .state = -1};
    name_by_hash(event);
    PFSA_ALLOC(arena, event->start, fsa->n_states);
    PFSA_ALLOC(arena, event->stop, fsa->n_states);
    PFSA_ALLOC(arena, event->arc, fsa->n_arcs);
    *made = event;
    return PFSA_OK;
}

pfsa_status pfsa_event_parse(pfsa_arena *arena, const pfsa_fsa *fsa, const char *text,
                             const pfsa_event **made, pfsa_error *err) {
    pfsa_event *event;
    PFSA_TRY(pfsa_event_new(arena, fsa, &event, err));
    PFSA_TRY(read_terms(arena, text, event, err));
    PFSA_NEED(event->name = pfsa_arena_copy(arena, text, strlen(text) + 1, 1));
    event->kind = pfsa_event_kind_of(text);
    if (event->kind == PFSA_EVENT_UNION)
        event->state = -1;
    *made = event;
    return PFSA_OK;
}

uint64_t pfsa_count_hash(uint64_t h, const pfsa_count *count) {
    const char *name[] = {count->source, count->symbol, count->target};
    for (size_t i = 0; i < PFSA_COUNT(name); i++)
        h = pfsa_hash_text(h, name[i] ? name[i] : "");
    return pfsa_hash_int(h, (uint64_t)count->count);
}

pfsa_status pfsa_event_add(pfsa_event *event, const pfsa_count *count, pfsa_error *err) {
    const char *name[3] = {count->source, count->symbol, count->target};
    int32_t first, end, *counts = count->symbol ? event->arc : name[0] ? event->stop : event->start;
    if (count->symbol ? !count->source : !count->source == !count->target)
        return pfsa_fail(err, PFSA_EUSAGE, "a count must name a start, an arc or a stop");
    if (count->symbol) {
        PFSA_TRY(find_arcs(event->fsa, name, &first, &end, err));
    } else {
        PFSA_TRY(pfsa_names_require(&event->fsa->states, name[0] ? name[0] : name[2], "state",
                                    &first, err));
        end = first + 1;
    }
    for (int32_t i = first; i < end; i++) {
        if (count->count < 0 || count->count > PFSA_MAX_STEP_COUNT - counts[i])
            return pfsa_fail(err, PFSA_EDATA, "the count of one step must be in 0..%d",
                             PFSA_MAX_STEP_COUNT);
        counts[i] += count->count;
    }
    event->hash = pfsa_count_hash(event->hash, count);
    name_by_hash(event);
    return PFSA_OK;
}

pfsa_status pfsa_event_from_counts(pfsa_arena *arena, const pfsa_fsa *fsa, const pfsa_count *counts,
                                   size_t n_counts, const pfsa_event **made, pfsa_error *err) {
    pfsa_event *event;
    PFSA_TRY(pfsa_event_new(arena, fsa, &event, err));
    for (size_t i = 0; i < n_counts; i++)
        PFSA_TRY(pfsa_event_add(event, &counts[i], err));
    *made = event;
    return PFSA_OK;
}

/* How many parts a pattern picks: -1 for *, N for ?N, and 0 if it is no wildcard. */
static int64_t count_picks(const char *pattern) {
    const char *colon = strchr(pattern, ':');
    int64_t picks = 0;
    if (!colon || first_kind(pattern) > PFSA_EVENT_ARC || memchr(pattern, '+', colon - pattern))
        return 0;
    if (strcmp(colon, ":*") == 0)
        return -1;
    return colon[1] == '?' && pfsa_text_to_int(colon + 2, &picks) && picks > 0 ? picks : 0;
}

pfsa_status pfsa_event_check_pattern(pfsa_arena *arena, const char *pattern, pfsa_error *err) {
    return count_picks(pattern) ? PFSA_OK : read_terms(arena, pattern, NULL, err);
}

static const char *name_part(pfsa_arena *arena, const pfsa_fsa *fsa, pfsa_event_kind kind,
                             int32_t part) {
    const char **states = fsa->states.name, **symbols = fsa->symbols.name;
    if (kind != PFSA_EVENT_ARC)
        return pfsa_text_format(
            arena, "%s:%s", kinds[kind].word,
            pfsa_event_escape(arena, (kind == PFSA_EVENT_SYMBOL ? symbols : states)[part]));
    const pfsa_arc *arc = &fsa->arcs[part];
    return pfsa_text_format(arena, "arc:%s:%s:%s", pfsa_event_escape(arena, states[arc->source]),
                            pfsa_event_escape(arena, symbols[arc->symbol]),
                            pfsa_event_escape(arena, states[arc->target]));
}

pfsa_status pfsa_event_expand(pfsa_arena *arena, const pfsa_fsa *fsa, const char *pattern,
                              uint64_t seed, pfsa_names *names, pfsa_error *err) {
    int64_t picks = count_picks(pattern);
    if (!picks)
        return pfsa_names_add(arena, names, pattern, NULL, err);
    pfsa_event_kind kind = first_kind(pattern);
    bool by_state = kind == PFSA_EVENT_STATE || kind == PFSA_EVENT_VISIT;
    int32_t n = by_state ? fsa->n_states : kind == PFSA_EVENT_ARC ? fsa->n_arcs : fsa->n_symbols;
    int32_t *parts, n_parts = 0;
    bool *reached;
    PFSA_ALLOC(arena, parts, n);
    PFSA_ALLOC(arena, reached, n);
    for (int32_t i = 0; !by_state && i < fsa->n_arcs; i++)
        if (fsa->reachable[fsa->arcs[i].source])
            reached[kind == PFSA_EVENT_ARC ? i : fsa->arcs[i].symbol] = true;
    for (int32_t i = 0; i < n; i++)
        if (picks < 0 || (by_state ? fsa->reachable[i] : reached[i]))
            parts[n_parts++] = i;
    if (picks > 0) {
        pfsa_rng rng = pfsa_rng_seed(pfsa_hash_text(pfsa_hash_int(fsa->topology, seed), "picks"));
        pfsa_rng_shuffle(&rng, parts, (size_t)n_parts, sizeof *parts);
    }
    for (int32_t i = 0; i < n_parts && (picks < 0 || i < picks); i++)
        PFSA_TRY(pfsa_names_add(arena, names, name_part(arena, fsa, kind, parts[i]), NULL, err));
    return pfsa_arena_check(arena, err);
}

int64_t pfsa_event_count_string(const pfsa_event *event, const pfsa_corpus *corpus, size_t index) {
    int32_t start = corpus->starts[index];
    if (start < 0)
        return 0;
    int64_t count = event->start[start];
    for (int64_t i = corpus->offsets[index]; i < corpus->offsets[index + 1]; i++)
        count += event->arc[corpus->arcs[i]];
    return count + event->stop[pfsa_corpus_last_state(corpus, event->fsa, index)];
}

pfsa_tally pfsa_event_count(const pfsa_event *event, const pfsa_corpus *corpus) {
    pfsa_tally tally = {0};
    for (size_t i = 0; i < corpus->n_strings; i++) {
        int64_t count = pfsa_event_count_string(event, corpus, i);
        tally.count += count;
        tally.in_strings += count > 0;
    }
    return tally;
}
