#include "lifetime/lifetime.h"

#include "base/lock.h"
#include "base/notice.h"
#include "base/process.h"
#include "device/device.h"
#include "files/changes.h"
#include "fork/parent.h"
#include "intercept/modules.h"
#include "ledger/leaks.h"
#include "lifetime/configuration.h"
#include "lifetime/control.h"
#include "record/record.h"
#include "rules/log.h"
#include "rules/rules.h"
#include "rules/summary.h"

#include <pthread.h>
#include <stdlib.h>

static atomic_bool is_prepared;
static bool is_forked;

static void load_rules(void)
{
    const char *path = process_settings.spec_file;
    struct error err;
    char *stored = path ? spec_read_file(path, &err) : nullptr;
    const char *text = path ? stored : process_settings.spec;
    struct spec spec;

    if (!path && !text)
        return;
    if (!text || !spec_parse_for_process(&spec, text, &err))
        process_fail(&err);
    if (spec.rule_count == 0)
        process_fail(&(struct error){"the spec has no rule; one looks like cudaMalloc:3:2"});
    if (!configuration_add_rules(&spec, RULE_FROM_SPEC, &err))
        process_fail(&err);
    free(stored);
}

static void before_fork(void)
{
    locks_take_all();
    process_before_fork();
}

static void after_fork_in_child(void)
{
    is_forked = true;
    is_prepared = false;
    /* Sends the next call through lifetime_prepare_for_calls(). */
    hook_generation++;
    process_after_fork_in_child();
    rules_after_fork_in_child();
    control_after_fork_in_child();
    locks_release_all();
    if (process_settings.control)
        routes_watch(WATCH_FIRST_CALL);
}

static void at_exit(int, void *)
{
    if (!routes_watches(WATCH_ASKED))
        return;
    /* The last chance to find a module that was loaded unnoticed. In a forked child the loader's
     * lock may belong to a thread that is not there. */
    if (!is_forked)
        modules_scan();

    /* A forked helper with no GPU call has nothing to add to what its parent says, and neither has
     * a shell to what `gpufault run` says. */
    if (is_prepared || (!is_forked && (modules_limit() > 0 || !process_tally)))
        rules_each(RULE_FROM_ANYWHERE, summary_say, nullptr);
    if (is_prepared && process_tally && process_tally->checks_leaks && leaks_say())
        process_tally->has_leaked = true;
}

void lifetime_start(void)
{
    static bool has_started;
    const struct settings *settings = &process_settings;
    struct error err;

    if (has_started)
        return;
    has_started = true;
    process_start();
    configuration_start();
    device_start();
    if (settings->log && !log_open(settings->log, &err))
        process_fail(&err);
    if (settings->device != DEVICE_UNASKED || settings->control)
        configuration_ask(settings->control ? WATCH_FIRST_CALL : 0);
    if (settings->memory_bytes || (process_tally && process_tally->checks_leaks))
        configuration_ask(WATCH_RESOURCES);
    if (settings->record) {
        record_prepare();
        configuration_ask(WATCH_RESOURCES | WATCH_ALL);
        changes_follow(settings->record);
    }
    if (settings->record && settings->fork)
        parent_start(settings->fork);
    load_rules();
    pthread_atfork(before_fork, locks_release_all, after_fork_in_child);
    /* Registered this early, it runs after every destructor. atexit() would run it before them. */
    on_exit(at_exit, nullptr);
}

void lifetime_prepare_for_calls(void)
{
    struct error err;

    if (atomic_load_explicit(&is_prepared, memory_order_acquire) || !routes_watches(WATCH_ASKED))
        return;
    lock_take(LOCK_FIRST_CALL);
    if (!is_prepared) {
        process_take_name();
        if (device_is_simulated() && !is_forked)
            notice("using the simulated device%s",
                   process_settings.skips_kernels ? ", with kernels off: nothing is computed" : "");
        if (process_settings.control && !control_start(&err))
            process_fail(&err);
        if (process_settings.control)
            routes_unwatch(WATCH_FIRST_CALL);
        if (process_settings.record && !record_start(process_settings.record, &err))
            process_fail(&err);

        is_prepared = true;
    }
    lock_release(LOCK_FIRST_CALL);
}
