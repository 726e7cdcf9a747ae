#include "rule.h"

#include <stdlib.h>

void rule_free(struct rule *rule)
{
    trigger_free(&rule->trigger);
    free(rule->text);
    free(rule->kernel);
    free(rule->in);
    free(rule->process);
    *rule = (struct rule){};
}

int rule_error_code(const struct rule *rule, const struct function *function)
{
    const struct library *library = function_library(function);

    if (rule->options & OPTION_TRAP)
        return STATUS_cudaErrorLaunchFailure;
    if (rule->error != RULE_ERROR_AUTO)
        return rule->error == RULE_ERROR_OOM     ? library->oom
               : rule->error == RULE_ERROR_FATAL ? library->fatal
                                                 : rule->code;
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
