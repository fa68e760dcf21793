#include "ops/cuda/card.h"

#include <string.h>

#include "ops/cuda/queue.h"
#include "ops/cuda/store.h"

enum { SEATS_PER_BLOCK = 4, CARD_ALIGN = 256 };

struct pfsa_card {
    pfsa_driver *driver;
    pfsa_queue *queue;
    pfsa_store *store;
};

/* One model's back end. */
typedef struct tenant {
    pfsa_card *card;
    pfsa_lease lease;
    /* One piece of the host's memory: commands from its start, and data in transit from its end. */
    pfsa_command *commands;
    size_t count, data_from;
    char *free_from; /* in the latest piece of the card's */
    size_t free_bytes;
    float *work;
    size_t work_floats;
    pfsa_status status; /* the first failure, after which nothing is recorded */
    pfsa_error failure;
} tenant;

static size_t round_up(size_t size, size_t unit) {
    return pfsa_size_add(size, unit - 1) / unit * unit;
}

static size_t room_in(const tenant *t) {
    return t->data_from - t->count * sizeof *t->commands;
}

static void flush(tenant *t) {
    if (t->status == PFSA_OK)
        t->status = pfsa_queue_run(t->card->queue, t->commands, t->count, &t->failure);
    t->count = 0;
    t->data_from = t->card->driver->piece_bytes[PFSA_ON_HOST];
}

static pfsa_status report(const tenant *t, pfsa_error *err) {
    if (t->status != PFSA_OK)
        *err = t->failure;
    return t->status;
}

static pfsa_command *record(tenant *t, pfsa_command_kind kind) {
    if (room_in(t) < sizeof *t->commands)
        flush(t);
    t->commands[t->count].kind = kind;
    return &t->commands[t->count++];
}

/* Memory on the card that is not zeroed, or NULL after a failure. */
static void *carve(tenant *t, size_t size) {
    size_t piece = t->card->driver->piece_bytes[PFSA_ON_CARD];
    void *memory = t->free_from;
    size = round_up(size ? size : 1, CARD_ALIGN);
    if (size > t->free_bytes && t->status == PFSA_OK)
        t->status = pfsa_lease_take(&t->lease, PFSA_ON_CARD, size > piece ? size : piece, &memory,
                                    &t->failure);
    if (t->status != PFSA_OK)
        return NULL;
    if (size <= piece) {
        t->free_bytes = (size > t->free_bytes ? piece : t->free_bytes) - size;
        t->free_from = (char *)memory + size;
    }
    return memory;
}

static pfsa_status alloc(pfsa_ops *ops, size_t size, void **memory, pfsa_error *err) {
    tenant *t = ops->context;
    *memory = carve(t, size);
    record(t, PFSA_DO_MOVE)->args.move = (pfsa_move_args){*memory, NULL, size};
    return report(t, err);
}

/* Room in the list for one command and for up to *size bytes, which it sets to what fits. */
static char *stage(tenant *t, size_t *size) {
    if (room_in(t) < sizeof *t->commands + PFSA_ALIGN)
        flush(t);
    size_t room = (room_in(t) - sizeof *t->commands) / PFSA_ALIGN * PFSA_ALIGN;
    *size = *size < room ? *size : room;
    t->data_from -= round_up(*size, PFSA_ALIGN);
    return (char *)t->commands + t->data_from;
}

static pfsa_status upload(pfsa_ops *ops, void *to, const void *from, size_t size, pfsa_error *err) {
    tenant *t = ops->context;
    for (size_t at = 0, part; at < size && t->status == PFSA_OK; at += part) {
        part = size - at;
        char *staged = stage(t, &part);
        memcpy(staged, (const char *)from + at, part);
        record(t, PFSA_DO_MOVE)->args.move = (pfsa_move_args){(char *)to + at, staged, part};
    }
    return report(t, err);
}

static pfsa_status download(pfsa_ops *ops, void *to, const void *from, size_t size,
                            pfsa_error *err) {
    tenant *t = ops->context;
    for (size_t at = 0, part; at < size && t->status == PFSA_OK; at += part) {
        part = size - at;
        char *staged = stage(t, &part);
        record(t, PFSA_DO_MOVE)->args.move =
            (pfsa_move_args){staged, (const char *)from + at, part};
        flush(t);
        if (t->status == PFSA_OK)
            memcpy((char *)to + at, staged, part);
    }
    return report(t, err);
}

/* The kernels pack their operands in ways of their own, so they have scratch of their own. */
static float *work_of(tenant *t, size_t floats) {
    if (floats > t->work_floats) {
        t->work_floats = floats > 2 * t->work_floats ? floats : 2 * t->work_floats;
        t->work = carve(t, pfsa_size_mul(t->work_floats, sizeof *t->work));
    }
    return t->work;
}

#define RECORDER(name, kind)                                                                       \
    static void name(pfsa_ops *ops, const pfsa_##name##_args *args) {                              \
        record(ops->context, kind)->args.name = *args;                                             \
    }

RECORDER(copy, PFSA_DO_COPY)
RECORDER(embed, PFSA_DO_EMBED)
RECORDER(embed_backward, PFSA_DO_EMBED_BACKWARD)
RECORDER(linear, PFSA_DO_LINEAR)
RECORDER(linear_backward, PFSA_DO_LINEAR_BACKWARD)
RECORDER(norm, PFSA_DO_NORM)
RECORDER(norm_backward, PFSA_DO_NORM_BACKWARD)
RECORDER(loss, PFSA_DO_LOSS)
RECORDER(adam, PFSA_DO_ADAM)

static void lstm(pfsa_ops *ops, const pfsa_lstm_args *args) {
    pfsa_lstm_args a = *args;
    a.work = work_of(ops->context, pfsa_cuda_lstm_work(&a));
    record(ops->context, PFSA_DO_LSTM)->args.lstm = a;
}

static void lstm_backward(pfsa_ops *ops, const pfsa_lstm_backward_args *args) {
    pfsa_lstm_backward_args b = *args;
    b.forward.work = work_of(ops->context, pfsa_cuda_lstm_work(&b.forward));
    record(ops->context, PFSA_DO_LSTM_BACKWARD)->args.lstm_backward = b;
}

static void attention(pfsa_ops *ops, const pfsa_attention_args *args) {
    pfsa_attention_args a = *args;
    a.work = work_of(ops->context, pfsa_cuda_attention_work(&a));
    record(ops->context, PFSA_DO_ATTENTION)->args.attention = a;
}

static void attention_backward(pfsa_ops *ops, const pfsa_attention_backward_args *args) {
    pfsa_attention_backward_args b = *args;
    b.forward.work = work_of(ops->context, pfsa_cuda_attention_work(&b.forward));
    record(ops->context, PFSA_DO_ATTENTION_BACKWARD)->args.attention_backward = b;
}

static const pfsa_ops table = {.name = "cuda",
                               .alloc = alloc,
                               .upload = upload,
                               .download = download,
                               .copy = copy,
                               .embed = embed,
                               .embed_backward = embed_backward,
                               .linear = linear,
                               .linear_backward = linear_backward,
                               .lstm = lstm,
                               .lstm_backward = lstm_backward,
                               .norm = norm,
                               .norm_backward = norm_backward,
                               .attention = attention,
                               .attention_backward = attention_backward,
                               .loss = loss,
                               .adam = adam};

static pfsa_status attempt(tenant *t, pfsa_arena *arena, pfsa_card_work work, void *context,
                           pfsa_error *err) {
    void *list;
    t->data_from = t->card->driver->piece_bytes[PFSA_ON_HOST];
    PFSA_TRY(pfsa_lease_take(&t->lease, PFSA_ON_HOST, t->data_from, &list, err));
    t->commands = list;
    pfsa_ops ops = table;
    ops.context = t;
    return work(arena, &ops, context, err);
}

pfsa_status pfsa_card_run(pfsa_card *card, pfsa_arena *arena, pfsa_card_work work, void *context,
                          pfsa_error *err) {
    for (;;) {
        pfsa_arena *child;
        PFSA_NEED(child = pfsa_arena_child(arena));
        tenant t = {.card = card, .lease = pfsa_lease_begin(card->store)};
        pfsa_status status = attempt(&t, child, work, context, err);
        PFSA_TRY(pfsa_lease_end(&t.lease, err));
        if (status == PFSA_OK || !t.lease.crowded_out)
            return status;
        pfsa_arena_free(child);
    }
}

size_t pfsa_card_seats(const pfsa_card *card) {
    return SEATS_PER_BLOCK * card->driver->blocks;
}

pfsa_status pfsa_card_open(pfsa_arena *arena, pfsa_driver *driver, pfsa_card **card,
                           pfsa_error *err) {
    PFSA_ALLOC(arena, *card, 1);
    (*card)->driver = driver;
    PFSA_TRY(pfsa_store_new(arena, driver, &(*card)->store, err));
    return pfsa_queue_new(arena, driver, &(*card)->queue, err);
}
