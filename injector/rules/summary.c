#include "rules/summary.h"

#include "base/notice.h"
#include "base/process.h"
#include "intercept/modules.h"
#include "rules/announce.h"

#include <inttypes.h>

static bool is_for_another_process(const struct rule *rule)
{
    return (rule->options & OPTION_PROCESS && strcasecmp(rule->process, process_name()) != 0) ||
           (rule->options & OPTION_RANK && process_settings.rank >= 0 &&
            !process_settings.rank_is_doubtful && rule->rank != (uint64_t)process_settings.rank);
}

static bool has_a_library(const struct rule *rule)
{
    FOR_EACH_FUNCTION (function, &rule->functions)
        if (modules_have_had(catalog_functions[function].library))
            return true;
    return false;
}

static const char *reason_for_no_calls(const struct live_rule *live)
{
    const struct rule *rule = &live->rule;

    if (is_for_another_process(rule))
        return "it is for another rank or process";
    if (live->was_filtered && rule->options & OPTION_IN)
        return "no call passed its filters; 'in' cannot see a function that is inlined or stripped";
    if (live->was_filtered && rule->options & OPTION_AT)
        return "no call passed its filters; 'at' needs the file's name in its own letter case, and "
               "native code built with -g";
    if (live->was_filtered && rule->options & OPTION_RANK)
        return "no call passed its filters; with no launcher, only NCCL calls have a rank";
    if (live->was_filtered)
        return "no call passed its filters";
    if (rules_saw_nested(rule))
        return "only NVIDIA's own libraries made such calls; add ':nested' to count them";
    if (!has_a_library(rule))
        return "this process never loaded that library, or has it linked statically and stripped";
    return "the program never made such a call";
}

static const char *reason(const struct live_rule *live, uint64_t calls)
{
    if (calls == 0)
        return reason_for_no_calls(live);
    if (live->was_overtaken)
        return "an earlier rule took the same call";
    if (calls < live->rule.trigger.first)
        return "that is too few; choose an earlier call";
    if (live->rule.options & OPTION_AFTER)
        return "none was chosen after its quiet period";
    return "none was chosen at random";
}

void summary_explain(const struct live_rule *live, struct error *explanation)
{
    uint64_t calls = count_total(&live->count);

    error_set(explanation, "rule %.200s never fired: it saw %" PRIu64 " matching call%s, and %s",
              live->rule.text, calls, calls == 1 ? "" : "s", reason(live, calls));
}

void summary_say(const struct live_rule *live, void *)
{
    struct error explanation;

    if (live->fired > ANNOUNCED_FAULTS)
        notice("rule %.200s fired %" PRIu64 " times in %" PRIu64 " matching calls", live->rule.text,
               live->fired, count_total(&live->count));
    if (live->fired > 0 ||
        (live->tallied && (live->tallied->fired || is_for_another_process(&live->rule))))
        return;
    summary_explain(live, &explanation);
    notice("%s", explanation.message);
}
