/* Functions of a known library that the catalog lacks. They run untouched and cannot be made to
 * fail, so the user is told of each one that the program calls. */

#include "arch/hook_unknown.h"
#include "base/notice.h"
#include "intercept/routes.h"
#include "intercept/vendor_code.h"

#include <errno.h>
#include <string.h>

void hook_unknown_called(struct hook *hook, const void *return_address)
{
    const struct entry *entry = (const struct entry *)hook;

    if (hook_thread.depth > 0 || !routes_watches(WATCH_ASKED) ||
        vendor_code_holds(return_address) ||
        atomic_exchange(&hook->handler, hook->original) == hook->original)
        return;

    int saved_errno = errno;

    notice("%s in %s is not in the catalog, so no fault can reach it%s", entry->unknown_name,
           basename(entry->module->path),
           routes_watches(WATCH_SIMULATED) ? ", and the simulated device does not model it" : "");
    errno = saved_errno;
}
