#include "run/outcome.h"

#include <stdio.h>

static bool is_missed(const struct tally *tally, const struct spec *spec, size_t index)
{
    /* A random rule may well choose no call, but not for want of any GPU code. */
    return !tally->fired[index] &&
           (spec->rules[index].trigger.kind != TRIGGER_RANDOM || !tally->has_gpu_library);
}

static size_t say_missed(const struct tally *tally, const struct spec *spec)
{
    size_t count = 0;

    for (size_t index = 0; index < spec->rule_count; index++) {
        if (is_missed(tally, spec, index)) {
            fprintf(stderr, "gpufault: rule %.200s fired in no process\n", spec->rules[index].text);
            count++;
        }
    }
    if (count > 0 && tally->has_injector && !tally->has_gpu_library)
        fputs("gpufault: no process loaded a GPU library with the injector; if the command has GPU "
              "code, something cleared LD_PRELOAD on the way, or 'gpufault doctor PROGRAM' says "
              "why\n",
              stderr);
    return count;
}

bool outcome_stands(const struct tally *tally, const struct spec *spec, enum unfired_policy policy,
                    bool command_passed)
{
    if (tally->has_failed || tally->has_leaked)
        return false;
    if (!tally->has_injector)
        fputs("gpufault: the injector was never loaded, as happens with a static or setuid program "
              "or a missing library; 'gpufault doctor PROGRAM' says why\n",
              stderr);

    size_t missed = say_missed(tally, spec);

    if (policy == UNFIRED_SKIPS && command_passed && missed > 0 && missed == spec->rule_count)
        fputs("gpufault: this test is skipped, because no fault happened in it\n", stderr);
    return policy == UNFIRED_SKIPS ||
           (tally->has_injector && (missed == 0 || policy == UNFIRED_IS_ALLOWED));
}

void outcome_pass_on(const struct tally *tally, const struct spec *spec, struct tally *enclosing)
{
    bool has_same_rules = tally_is_for(enclosing, spec);

    enclosing->has_gpu_library |= tally->has_gpu_library;
    for (size_t index = 0; has_same_rules && index < spec->rule_count; index++)
        enclosing->fired[index] |= tally->fired[index];
    if (has_same_rules) {
        enclosing->has_failed |= tally->has_failed;
        enclosing->has_leaked |= tally->has_leaked && enclosing->checks_leaks;
    }
}
