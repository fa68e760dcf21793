/* --device: where models are trained. */
#include "lmtrain.h"

#include "ops/ops.h"

#include <string.h>

/* Opens a back end once, so that a bad PFSA_BACKEND is reported before any input is read. */
static pfsa_status check_cpu(pfsa_cli *cli, const recipe *recipes, size_t count, pfsa_error *err) {
    pfsa_ops *ops;
    for (size_t i = 0; i < count; i++)
        if (pfsa_arch_is_network(recipes[i].settings.arch))
            return pfsa_ops_open(cli->arena, NULL, &ops, err);
    return PFSA_OK;
}

pfsa_status device_open(pfsa_cli *cli, const char *name, const recipe *recipes, size_t count,
                        pfsa_error *err) {
    if (strcmp(name, "cpu") == 0)
        return check_cpu(cli, recipes, count, err);
    return pfsa_fail(err, PFSA_EDEVICE,
                     "--device cuda: this build has no CUDA back end; use --device cpu");
}

pfsa_status device_train(pfsa_job *job, const pfsa_settings *settings, const pfsa_lesson *lesson,
                         pfsa_model *model, pfsa_error *err) {
    return pfsa_model_train(job->arena, settings, lesson, model, err);
}
