/* What the host and the kernel say to each other. Plain data: C and CUDA include this. */
#ifndef PFSA_OPS_CUDA_COMMAND_H
#define PFSA_OPS_CUDA_COMMAND_H

#include "ops/args.h"

typedef enum pfsa_command_kind {
    PFSA_DO_MOVE,
    PFSA_DO_COPY,
    PFSA_DO_EMBED,
    PFSA_DO_EMBED_BACKWARD,
    PFSA_DO_LINEAR,
    PFSA_DO_LINEAR_BACKWARD,
    PFSA_DO_LSTM,
    PFSA_DO_LSTM_BACKWARD,
    PFSA_DO_NORM,
    PFSA_DO_NORM_BACKWARD,
    PFSA_DO_ATTENTION,
    PFSA_DO_ATTENTION_BACKWARD,
    PFSA_DO_LOSS,
    PFSA_DO_ADAM
} pfsa_command_kind;

/* Copies bytes, or for a NULL `from` writes zeros. Either end may be in the host's memory. */
typedef struct pfsa_move_args {
    char *to;
    const char *from;
    size_t size;
} pfsa_move_args;

/* One recorded operation. Its `work`, if it has any, is aligned and has the size given below. */
typedef struct __attribute__((aligned(16))) pfsa_command {
    union {
        pfsa_move_args move;
        pfsa_copy_args copy;
        pfsa_embed_args embed;
        pfsa_embed_backward_args embed_backward;
        pfsa_linear_args linear;
        pfsa_linear_backward_args linear_backward;
        pfsa_lstm_args lstm;
        pfsa_lstm_backward_args lstm_backward;
        pfsa_norm_args norm;
        pfsa_norm_backward_args norm_backward;
        pfsa_attention_args attention;
        pfsa_attention_backward_args attention_backward;
        pfsa_loss_args loss;
        pfsa_adam_args adam;
    } args;
    pfsa_command_kind kind;
} pfsa_command;

/* One model's part in a launch. The kernel says how many of the commands it ran. */
typedef struct pfsa_turn {
    const pfsa_command *commands;
    uint32_t count, done;
} pfsa_turn;

/* Attention meets this many rows at a time, and so reads as far past the last. */
#define PFSA_CUDA_SWEEP 8

/* In floats: the packed weights, then two arrays of [rows, width]. */
static inline size_t pfsa_cuda_lstm_work(const pfsa_lstm_args *a) {
    return (4 * (size_t)a->width + 2 * (size_t)a->rows) * ((size_t)a->width + 3);
}

/* In floats: four packed arrays with padded heads, a number for each head of a row, and one more.
 */
static inline size_t pfsa_cuda_attention_work(const pfsa_attention_args *a) {
    return ((size_t)a->rows + PFSA_CUDA_SWEEP) * (4 * (size_t)a->width + 13 * (size_t)a->heads + 1);
}

#endif
