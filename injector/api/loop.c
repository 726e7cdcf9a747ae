/* GF_FOR_EACH_FAULT. */
#include <gpufault/inject.h>

#include "api/test_state.h"
#include "base/process.h"
#include "lifetime/configuration.h"
#include "rules/summary.h"

#include <stdio.h>

struct round {
    bool is_armed, has_fired;
    struct error explanation;
};

static void inspect(const struct live_rule *live, void *data)
{
    struct round *round = data;

    round->is_armed = true;
    round->has_fired = live->fired > 0;
    if (!round->has_fired)
        summary_explain(live, &round->explanation);
}

static struct round current_round(void)
{
    struct round round = {.explanation = {"its rule was dropped by gf_reset() or another loop"}};

    rules_each(RULE_FROM_LOOP, inspect, &round);
    return round;
}

static bool fail(struct gf_loop *loop, const char *reason)
{
    struct error err;

    error_set(&err, "%s:%d: GF_FOR_EACH_FAULT: %.800s", loop->file, loop->line, reason);
    loop->round = 0;
    configuration_remove_rules(RULE_FROM_LOOP);
    return test_state_fail(&err);
}

static bool arm(struct gf_loop *loop)
{
    struct spec spec;
    struct error err;

    if (!spec_parse(&spec, loop->functions ? loop->functions : "", &err))
        return fail(loop, err.message);
    if (spec.rule_count != 1 || spec.rules[0].has_when) {
        spec_free(&spec);
        return fail(loop, "give it one rule that does not say which call, such as \"@alloc:oom\"");
    }
    spec.rules[0].trigger = trigger_once(++loop->round);
    return configuration_add_rules(&spec, RULE_FROM_LOOP, &err) || fail(loop, err.message);
}

int gf_loop_step(struct gf_loop *loop)
{
    test_state_begin();

    struct round round = current_round();

    if (loop->round > 0 && !round.has_fired)
        return round.is_armed || fail(loop, round.explanation.message) ? 0 : -1;
    configuration_remove_rules(RULE_FROM_LOOP);
    test_state_clear_faults();
    return arm(loop) ? 1 : -1;
}

bool gf_loop_finish(struct gf_loop *loop)
{
    struct round round = current_round();

    if (loop->round == 1 && !round.has_fired)
        return fail(loop, round.explanation.message);
    loop->round = 0;
    configuration_remove_rules(RULE_FROM_LOOP);
    return true;
}

[[noreturn]] static void stop(void)
{
    struct error err;

    error_set(&err, "%.1000s", gf_error());
    fflush(nullptr);
    process_fail(&err);
}

bool gf_loop_next(struct gf_loop *loop)
{
    int step = gf_loop_step(loop);

    if (step < 0)
        stop();
    return step > 0;
}

void gf_loop_end(struct gf_loop *loop)
{
    if (!gf_loop_finish(loop))
        stop();
}
