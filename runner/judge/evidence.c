#include "judge/evidence.h"

/* A handler that ends in a jump, as NVRTC's does, leaves the C library as the caller. */
static bool ends_exit_handler(const struct fired *fault)
{
    return fault->site->depth > 0 && !(fault->function->traits & TRAIT_NEEDED) &&
           module_is_c_library(recording_module(fault->process, &fault->site->frames[0]));
}

const char *evidence_excuse(const struct evidence *evidence, const struct fired *fault)
{
    const struct site_total *usual =
        baseline_total(evidence->baseline, fault->process, fault->site->id);

    if ((fault->function->traits & TRAIT_CLEANS_UP) || ends_exit_handler(fault) ||
        (usual && (usual->site->flags & SITE_RESTORES_DEVICE)))
        return "the call only cleans up";
    if (fault->function->traits & TRAIT_HINT)
        return "the call is only a hint";
    return usual && (usual->events & 1 << EVENT_FAILURE) ? "the call fails in the clean run too"
                                                         : nullptr;
}

const struct output_change *evidence_output(struct evidence *evidence)
{
    if (!evidence->has_output)
        evidence->output = results_compare(evidence->baseline->results, evidence->outcome);
    evidence->has_output = true;
    return &evidence->output;
}
