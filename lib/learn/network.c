#include "learn/network.h"

#include <math.h>

static size_t padded_count(const pfsa_tensor *tensor) {
    size_t line = PFSA_ALIGN / sizeof(float);
    return (pfsa_tensor_count(tensor) + line - 1) / line * line;
}

const pfsa_body *pfsa_body_of(const pfsa_model *model) {
    return model->settings.arch == PFSA_ARCH_LSTM ? &pfsa_body_lstm : &pfsa_body_transformer;
}

static pfsa_status place_tensors(pfsa_arena *arena, pfsa_network *net, pfsa_error *err) {
    const pfsa_model *model = net->model;
    for (size_t i = 0; i < model->n_tensors; i++)
        net->count += padded_count(&model->tensors[i]);
    PFSA_OPS_ALLOC(net->ops, net->all.value, net->count);
    PFSA_OPS_ALLOC(net->ops, net->all.gradient, net->count);
    PFSA_ALLOC(arena, net->params, model->n_tensors);
    for (size_t i = 0, at = 0; i < model->n_tensors; at += padded_count(&model->tensors[i++])) {
        net->params[i] = (pfsa_param){net->all.value + at, net->all.gradient + at};
        PFSA_TRY(net->ops->upload(net->ops, net->params[i].value, model->tensors[i].data,
                                  pfsa_tensor_count(&model->tensors[i]) * sizeof(float), err));
    }
    return PFSA_OK;
}

pfsa_status pfsa_network_init(pfsa_arena *arena, pfsa_ops *ops, const pfsa_model *model,
                              size_t rows, size_t longest, pfsa_network *net, pfsa_error *err) {
    *net = (pfsa_network){.ops = ops,
                          .body = pfsa_body_of(model),
                          .model = model,
                          .width = (int32_t)model->settings.width,
                          .layers = (int32_t)model->settings.layers,
                          .classes = model->n_symbols + 1};
    PFSA_TRY(place_tensors(arena, net, err));
    PFSA_OPS_ALLOC(ops, net->features, rows * net->width);
    PFSA_OPS_ALLOC(ops, net->dfeatures, rows * net->width);
    PFSA_OPS_ALLOC(ops, net->logits, rows * net->classes);
    return net->body->prepare(arena, net, rows, longest, err);
}

void pfsa_network_forward(const pfsa_network *net, const pfsa_batch *batch, pfsa_noise noise,
                          double *total) {
    pfsa_ops *ops = net->ops;
    net->body->forward(net, batch, noise);
    ops->linear(ops, &(pfsa_linear_args){batch->rows, net->width, net->classes, net->features,
                                         net->params[0].value, .y = net->logits});
    ops->loss(ops, &(pfsa_loss_args){batch->rows, net->classes, batch->targets, batch->laws,
                                     net->logits, .scale = 1 / (float)batch->rows, total});
}

void pfsa_network_backward(const pfsa_network *net, const pfsa_batch *batch, pfsa_noise noise) {
    net->ops->linear_backward(
        net->ops, &(pfsa_linear_backward_args){
                      batch->rows, net->width, net->classes, net->features, net->params[0].value,
                      .dy = net->logits, .dx = net->dfeatures, .dweight = net->params[0].gradient});
    net->body->backward(net, batch, noise);
}

pfsa_status pfsa_network_download(const pfsa_network *net, const float *all, pfsa_model *model,
                                  pfsa_error *err) {
    for (size_t i = 0; i < model->n_tensors; all += padded_count(&model->tensors[i++]))
        PFSA_TRY(net->ops->download(net->ops, model->tensors[i].data, all,
                                    pfsa_tensor_count(&model->tensors[i]) * sizeof *all, err));
    return PFSA_OK;
}

pfsa_status pfsa_network_gradient(pfsa_arena *arena, pfsa_ops *ops, const pfsa_model *model,
                                  const pfsa_corpus *strings, const pfsa_fsa *fsa, double *loss,
                                  pfsa_model *gradients, pfsa_error *err) {
    pfsa_arena *scratch;
    PFSA_NEED(scratch = pfsa_arena_child(arena));
    if (!ops)
        PFSA_TRY(pfsa_ops_open(scratch, NULL, &ops, err));
    pfsa_batches batches;
    PFSA_TRY(pfsa_batches_make(scratch, ops, strings, model->n_symbols, fsa,
                               pfsa_body_of(model)->layout, PFSA_MAX_BATCH_ROWS, &batches, err));
    if (batches.count != 1)
        return pfsa_fail(err, PFSA_ELIMIT, "a batch must have 1 to %d tokens", PFSA_MAX_BATCH_ROWS);
    pfsa_network net;
    PFSA_TRY(pfsa_network_init(scratch, ops, model, batches.max_rows, batches.longest, &net, err));
    double *total;
    PFSA_OPS_ALLOC(ops, total, 1);
    pfsa_network_forward(&net, batches.batch, (pfsa_noise){0}, total);
    PFSA_TRY(ops->download(ops, loss, total, sizeof *loss, err));
    *loss = (*loss - batches.entropy) / (double)batches.tokens;
    if (gradients) {
        pfsa_network_backward(&net, batches.batch, (pfsa_noise){0});
        PFSA_TRY(pfsa_network_download(&net, net.all.gradient, gradients, err));
    }
    pfsa_arena_free(scratch);
    return PFSA_OK;
}

pfsa_status pfsa_network_declare(pfsa_arena *arena, pfsa_model *model, const char *name,
                                 size_t rows, size_t columns, pfsa_error *err) {
    PFSA_TRY(pfsa_arena_check(arena, err)); /* the name may have been made in it */
    return pfsa_model_declare(arena, model, name, PFSA_TENSOR_F32, columns ? 2 : 1,
                              (size_t[]){rows, columns}, err);
}

void pfsa_network_predict(pfsa_ops *ops, const pfsa_model *model, const float *features,
                          size_t rows, float *logits, double *log_laws) {
    int32_t classes = model->n_symbols + 1;
    ops->linear(ops, &(pfsa_linear_args){(int32_t)rows, (int32_t)model->settings.width, classes,
                                         features, model->tensors[0].data, .y = logits});
    /* In double precision, so that each law sums to 1 as nearly as a reader can check. */
    for (size_t r = 0; r < rows; r++, logits += classes, log_laws += classes) {
        double high = logits[0], sum = 0;
        for (int32_t i = 1; i < classes; i++)
            high = logits[i] > high ? logits[i] : high;
        for (int32_t i = 0; i < classes; i++)
            sum += exp(logits[i] - high);
        double log_sum = log(sum);
        for (int32_t i = 0; i < classes; i++)
            log_laws[i] = isfinite(logits[i]) ? logits[i] - high - log_sum : NAN;
    }
}
