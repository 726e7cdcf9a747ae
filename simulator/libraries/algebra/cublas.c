/* The calls of cuBLAS that compute. */
#include "libraries/algebra/routines.h"
#include "libraries/handle.h"

static const struct routine {
    char stem[6];
    enum algebra algebra;
    unsigned form;
} routines[] = {
#define ROUTINE(stem, reader, algebra, form) {#stem, ALGEBRA_##algebra, form},
#include "libraries/algebra/routines.def"
#undef ROUTINE
};

static struct job read_job(struct arguments *in)
{
    static routine_reader *const readers[] = {
#define ROUTINE(stem, reader, algebra, form) read_##reader,
#include "libraries/algebra/routines.def"
#undef ROUTINE
    };
    const char *name = function_name(call_function(in->request->call)) + strlen("cublas");
    size_t index = 0;

    while (index + 1 < sizeof routines / sizeof *routines &&
           !strcasestr(name, routines[index].stem))
        index++;

    struct job job = job_create(in->request, routines[index].algebra);

    job.method.is_conjugated = routines[index].form & HERMITIAN;
    readers[index](in, routines[index].form, &job);
    return job;
}

static void read_common(struct arguments *in, struct job *job)
{
    if (arguments_have(in, "alpha"))
        job->inputs[SLOT_ALPHA] = arguments_scalars(in, "alpha", 1);
    if (arguments_have(in, "beta"))
        job->inputs[SLOT_BETA] = arguments_scalars(in, "beta", 1);
    if (arguments_have(in, "batchCount"))
        job->members = arguments_size(in, "batchCount");
    if (arguments_have(in, "group_size"))
        job->members = arguments_size(in, "group_size");
}

/* cuBLASXt takes matrices on the host too, and waits for its result. */
static void allow_host(struct job *job)
{
    for (int slot = SLOT_A; slot <= SLOT_C; slot++)
        job->inputs[slot].may_be_on_host = job->outputs[slot].may_be_on_host = true;
}

int model_blas(struct request *request)
{
    if (!job_prepare())
        return model_compute(request);

    const struct library_handle *handle = library_handle_of(request);
    struct arguments in = {request, .has_device_scalars =
                                        handle && library_handle_has_device_scalars(handle)};
    int64_t groups = arguments_have(&in, "group_count") ? arguments_size(&in, "group_count") : 1;
    int status = 0;

    if (!handle)
        return library_handle_refusal(request);
    for (; !status && !in.is_invalid && in.group < groups; in.group++) {
        struct job job = read_job(&in);

        read_common(&in, &job);
        if (!job_has_known_types(&job))
            return model_compute(request);
        if (strncmp(function_name(job.function), "cublasXt", strlen("cublasXt")) == 0)
            allow_host(&job);
        if (!in.is_invalid)
            status = job_submit(request, &job);
        in.first += job.members;
    }
    return in.is_invalid ? STATUS_CUBLAS_STATUS_INVALID_VALUE : status;
}
