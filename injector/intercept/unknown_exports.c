#include "intercept/unknown_exports.h"

#include "arch/hook_unknown.h"
#include "base/notice.h"
#include "intercept/routes.h"
#include "intercept/vendor_code.h"

#include <errno.h>
#include <string.h>

static void (*_Atomic current_observer)(const char *);
static const char *_Atomic latest_name;

void hook_unknown_called(struct hook *hook, const void *return_address)
{
    const struct entry *entry = (const struct entry *)hook;

    if (hook_thread.depth > 0 || !routes_watches(WATCH_ASKED) ||
        vendor_code_holds(return_address) ||
        atomic_exchange(&hook->handler, hook->original) == hook->original)
        return;

    int saved_errno = errno;
    /* A copy outlives the module. */
    const char *name = strdup(entry->unknown_name);

    notice("%s in %s is not in the catalog, so no fault can reach it%s", entry->unknown_name,
           basename(entry->module->path),
           routes_watches(WATCH_SIMULATED) ? ", and the simulated device does not model it" : "");
    if (name)
        latest_name = name;
    if (current_observer)
        current_observer(entry->unknown_name);
    errno = saved_errno;
}

void unknown_exports_add(struct module *module)
{
    struct entry *entries = module->entries + module->entry_count;

    for (size_t index = 0; index < module->unknown_count; index++)
        entries[index].hook.handler = hook_unknown;
}

void unknown_exports_observe(void (*observer)(const char *name))
{
    current_observer = observer;
    if (latest_name)
        observer(latest_name);
}
