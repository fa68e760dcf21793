/* --device: where models are trained. */
#include "lmtrain.h"

#include <string.h>

pfsa_status device_open(pfsa_cli *cli, const char *name, const recipe *recipes, size_t count,
                        pfsa_error *err) {
    (void)cli, (void)recipes, (void)count;
    if (strcmp(name, "cpu") == 0)
        return PFSA_OK;
    return pfsa_fail(err, PFSA_EDEVICE,
                     "--device cuda: this build has no CUDA back end; use --device cpu");
}

pfsa_status device_train(pfsa_job *job, const pfsa_settings *settings, const pfsa_lesson *lesson,
                         pfsa_model *model, pfsa_error *err) {
    return pfsa_model_train(job->arena, settings, lesson, model, err);
}
