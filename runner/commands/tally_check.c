#include "commands/tally_check.h"

#include <inttypes.h>
#include <stdio.h>

/* Says so if the rule did not do all that it promises. */
static bool say_if_missed(const struct rule *rule, uint64_t fired, bool has_matched)
{
    /* A random rule may well choose no call, but not for want of any to choose from. */
    if (fired == 0 && (rule->trigger.kind != TRIGGER_RANDOM || !has_matched))
        fprintf(stderr, "gpufault: rule %.200s fired in no process\n", rule->text);
    else if (fired < rule->trigger.number_count && !(rule->options & (OPTION_MAX | OPTION_AFTER)))
        fprintf(stderr, "gpufault: rule %.200s fired %" PRIu64 " of its %zu faults\n", rule->text,
                fired, rule->trigger.number_count);
    else
        return false;
    return true;
}

static size_t say_missed(const struct tally *tally, const struct spec *spec)
{
    size_t count = 0;

    for (size_t index = 0; index < spec->rule_count; index++)
        count += say_if_missed(&spec->rules[index], tally->rules[index].fired,
                               tally->rules[index].has_matched);
    if (count > 0 && tally->has_injector && !tally->has_gpu_library)
        fputs("gpufault: no process loaded a GPU library with the injector; if the command has GPU "
              "code, something cleared LD_PRELOAD on the way, or 'gpufault doctor PROGRAM' says "
              "why\n",
              stderr);
    return count;
}

bool tally_has_fault(const struct tally *tally, const struct spec *spec)
{
    for (size_t index = 0; index < spec->rule_count; index++)
        if (tally->rules[index].fired > 0)
            return true;
    return false;
}

void tally_say_skipped(const char *reason)
{
    fprintf(stderr, "gpufault: this test is skipped, because %s\n", reason);
}

bool tally_stands(const struct tally *tally, const struct spec *spec, enum unfired_policy policy,
                  bool command_passed)
{
    if (tally->has_failed || tally->has_leaked)
        return false;
    if (!tally->has_injector && policy != UNFIRED_SKIPS)
        fputs("gpufault: the injector was never loaded, as happens with a static or setuid program "
              "or a missing library; 'gpufault doctor PROGRAM' says why\n",
              stderr);

    size_t missed = say_missed(tally, spec);

    if (policy != UNFIRED_SKIPS)
        return tally->has_injector && (missed == 0 || policy == UNFIRED_IS_ALLOWED);
    if (!tally_has_fault(tally, spec) && command_passed)
        tally_say_skipped("no fault happened in it");
    else if (!tally_has_fault(tally, spec))
        fputs("gpufault: this test had no fault\n", stderr);
    return true;
}

void tally_pass_on(const struct tally *tally, const struct spec *spec, struct tally *enclosing)
{
    bool has_same_rules = tally_is_for(enclosing, spec);

    enclosing->has_gpu_library |= tally->has_gpu_library;
    for (size_t index = 0; has_same_rules && index < spec->rule_count; index++) {
        tally_raise(&enclosing->rules[index].fired, tally->rules[index].fired);
        enclosing->rules[index].has_matched |= tally->rules[index].has_matched;
    }
    if (has_same_rules) {
        enclosing->has_failed |= tally->has_failed;
        enclosing->has_leaked |= tally->has_leaked && enclosing->checks_leaks;
    }
}
