#include "rule.h"

#include <stdlib.h>

void rule_free(struct rule *rule)
{
    trigger_free(&rule->trigger);
    free(rule->text);
    free(rule->kernel);
    free(rule->in);
    free(rule->at_file);
    free(rule->process);
    *rule = (struct rule){};
}

static int named_code(const struct rule *rule, const struct function *function)
{
    switch (rule->error) {
    case RULE_ERROR_OOM:
        return function->full_device;
    case RULE_ERROR_FATAL:
        return function_library(function)->fatal;
    case RULE_ERROR_EXPECTED:
        return function->expected;
    case RULE_ERROR_NO_DEVICE:
        return STATUS_cudaErrorNoDevice;
    case RULE_ERROR_NO_DRIVER:
        /* All that can answer for a missing driver is the toolkit's stub of it. */
        return function->library == LIBRARY_DRIVER ? STATUS_CUDA_ERROR_STUB_LIBRARY
                                                   : STATUS_cudaErrorInsufficientDriver;
    default:
        return rule->code;
    }
}

int rule_error_code(const struct rule *rule, const struct function *function)
{
    const struct library *library = function_library(function);

    if (rule->options & OPTION_KILL)
        return 0;
    if (rule->options & OPTION_TRAP)
        return STATUS_cudaErrorLaunchFailure;
    if (rule->error != RULE_ERROR_AUTO)
        return named_code(rule, function);
    if (rule->options & (OPTION_STAYS | OPTION_RETRIES))
        return function->full_device;
    if (rule->options & OPTION_ASYNC)
        return function->library == LIBRARY_NCCL ? STATUS_ncclRemoteError : library->fatal;
    if ((rule->options & (OPTION_DELAY | OPTION_HANG | OPTION_POISON)) == OPTION_DELAY)
        return 0;
    return function->errors[0];
}

bool rule_is_sticky(const struct rule *rule, const struct function *function)
{
    const struct status *status =
        catalog_find_status(function->library, rule_error_code(rule, function));

    return !(rule->options & OPTION_TRANSIENT) &&
           (rule->error == RULE_ERROR_FATAL || (status && status->sticky));
}

bool rule_removes_device(const struct rule *rule, const struct function *function)
{
    int code = rule_error_code(rule, function);

    return function_is_cuda(function) && !(rule->options & (OPTION_TRANSIENT | OPTION_ASYNC)) &&
           (code == STATUS_cudaErrorNoDevice || code == STATUS_cudaErrorInsufficientDriver ||
            code == STATUS_cudaErrorStubLibrary);
}
