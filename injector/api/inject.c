/* Arming, resetting and asking what happened. */
#include <gpufault/inject.h>

#include "api/test_state.h"
#include "base/notice.h"
#include "device/device.h"
#include "device/last_error.h"
#include "ledger/leaks.h"
#include "ledger/scopes.h"
#include "lifetime/configuration.h"
#include "rules/history.h"
#include "rules/summary.h"
#include "stack/code_name.h"
#include "stack/site.h"

#include <stdio.h>

static _Atomic uint64_t order_at_reset;
static atomic_bool was_refused;

static bool arm(const char *text, struct error *err)
{
    struct spec spec;

    if (!spec_parse(&spec, text, err))
        return false;
    if (spec.rule_count == 0)
        return error_set(err, "the spec has no rule; one looks like cudaMalloc:3:2");
    return configuration_add_rules(&spec, RULE_FROM_TEST, err);
}

bool gf_arm(const char *spec)
{
    struct error err;

    test_state_begin();
    if (arm(spec ? spec : "", &err))
        return true;
    /* A test that does not look at the result would otherwise pass with no fault. */
    was_refused = true;
    notice("gf_arm: %s", err.message);
    return test_state_fail(&err);
}

const char *gf_error(void)
{
    return test_state_text();
}

/* Through the driver, which leaves the runtime's last error alone. */
void gf_end_captures(void)
{
    uint64_t stream;

    test_state_begin();

    while (scopes_take_capture(&stream)) {
        uint64_t graph = 0;

        if (DEVICE_ASK(nullptr, FN_cuStreamEndCapture, stream, (uintptr_t)&graph) == 0 && graph)
            DEVICE_ASK(nullptr, FN_cuGraphDestroy, graph);
    }
}

void gf_reset(void)
{
    test_state_begin();
    rules_each(RULE_FROM_TEST, summary_say, nullptr);
    configuration_remove_rules(RULE_FROM_TEST | RULE_FROM_LOOP);
    rules_pause_depth = 0;
    was_refused = false;
    order_at_reset = ledger_last_order();
    test_state_clear_faults();
}

bool gf_simulated(void)
{
    test_state_begin();
    device_choose();
    return device_is_simulated();
}

void gf_pause(void)
{
    test_state_begin();
    rules_pause_depth++;
}

void gf_resume(void)
{
    unsigned depth = rules_pause_depth;

    while (depth > 0 && !atomic_compare_exchange_weak(&rules_pause_depth, &depth, depth - 1))
        continue;
}

uint64_t gf_fired(void)
{
    test_state_begin();
    return history_fault_count();
}

bool gf_fired_fault(uint64_t index, struct gf_fault *fault)
{
    struct past_fault past;

    test_state_begin();
    if (!history_fault(index, &past))
        return false;
    fault->function = function_name(past.function);
    fault->call = past.fault.number;
    fault->error = past.fault.error;
    fault->error_name = catalog_status_name(past.function->library, past.fault.error);
    fault->site = site_id(past.site);
    code_name_describe_caller(past.site, fault->where, sizeof fault->where);
    return true;
}

static bool is_unfired(const struct live_rule *live)
{
    return live->fired == 0 && live->rule.trigger.kind != TRIGGER_RANDOM;
}

static void count_unfired(const struct live_rule *live, void *count)
{
    *(size_t *)count += is_unfired(live);
}

size_t gf_unfired(void)
{
    size_t count = 0;

    rules_each(RULE_FROM_TEST, count_unfired, &count);
    return count;
}

int64_t gf_calls(const char *functions)
{
    struct function_set set = {};
    struct error err;

    test_state_begin();
    if (function_set_select(&set, functions ? functions : "", &err))
        return (int64_t)history_calls(&set);
    test_state_fail(&err);
    return -1;
}

size_t gf_live_resources(void)
{
    test_state_begin();
    return ledger_leak_count();
}

const char *gf_live_resource(size_t index)
{
    char *text = test_state_text();

    return leaks_describe(0, index, text) ? text : nullptr;
}

int gf_last_error(void)
{
    test_state_begin();
    return last_error_peek();
}

static void add_line(char *text, const char *start, const char *rest)
{
    size_t used = strlen(text);

    snprintf(text + used, TEST_TEXT_BYTES - used, "%s%s%s", used ? "\n" : "", start, rest);
}

static void add_unfired(const struct live_rule *live, void *text)
{
    struct error explanation;

    if (is_unfired(live)) {
        summary_explain(live, &explanation);
        add_line(text, "", explanation.message);
    }
}

static void add_leaks(char *text)
{
    constexpr int MAX_LISTED = 10;
    char leak[LEAK_TEXT_BYTES];

    for (size_t index = 0; index <= MAX_LISTED && leaks_describe(order_at_reset, index, leak);
         index++)
        add_line(text, "leaked ", index < MAX_LISTED ? leak : "more than these");
}

const char *gf_verify(unsigned checks)
{
    char *text = test_state_text();
    int unread = checks & GF_VERIFY_LAST_ERROR ? last_error_peek() : 0;

    text[0] = '\0';
    if (checks & GF_VERIFY_FIRED && was_refused)
        add_line(text, "", "gf_arm() refused a spec, so its rules never fired");
    if (checks & GF_VERIFY_FIRED)
        rules_each(RULE_FROM_TEST, add_unfired, text);
    if (checks & GF_VERIFY_NO_LEAKS)
        add_leaks(text);
    if (unread)
        add_line(text, "an error was left in the last-error slot: ",
                 catalog_status_name(LIBRARY_RUNTIME, unread));
    return text[0] ? text : nullptr;
}
