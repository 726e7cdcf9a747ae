#include "rules/announce.h"

#include "base/notice.h"
#include "rules/log.h"
#include "tally.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_power_of_ten(uint64_t number)
{
    while (number % 10 == 0)
        number /= 10;
    return number == 1;
}

static void describe_effect(const struct rule *rule, const struct function *function,
                            const struct fault *fault, char *text, size_t size)
{
    const char *verb = rule->options & OPTION_TRAP ? "traps, and will fail"
                       : fault->deferred           ? "succeeds, but will fail"
                       : rule->delay_ns            ? "is delayed, and fails"
                                                   : "fails";

    if (fault->kills)
        snprintf(text, size, "kills the process");
    else if (rule->options & OPTION_HANG)
        snprintf(text, size, "hangs");
    else if (fault->error == 0)
        snprintf(text, size, "is delayed");
    else
        snprintf(text, size, "%s with %d (%s)%s", verb, fault->error,
                 catalog_status_name(function->library, fault->error),
                 fault->sticky ? ", losing the context" : "");
}

void announce_fault(const struct live_rule *live, struct invocation *invocation,
                    const struct fault *fault, uint64_t ordinal)
{
    const struct function *function = call_function(&invocation->call);
    char effect[200];
    int cancel_state;

    /* A thread that was cancelled in a write would keep the rules locked. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (live->tallied)
        tally_raise(&live->tallied->fired, ordinal);
    log_fault(live, invocation, fault);
    if (ordinal <= ANNOUNCED_FAULTS) {
        describe_effect(&live->rule, function, fault, effect, sizeof effect);
        notice("%s %s at call %" PRIu64 " of rule %.200s", function_name(function), effect,
               fault->number, live->rule.text);
    } else if (is_power_of_ten(ordinal)) {
        notice("rule %.200s has now fired %" PRIu64 " times", live->rule.text, ordinal);
    }
    pthread_setcancelstate(cancel_state, nullptr);
}
