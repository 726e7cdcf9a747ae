#include "effects/nccl_text.h"

#include "base/lock.h"
#include "intercept/module.h"

#include <stdio.h>

/* Under LOCK_STALLS. */
static char text[200];
static char superseded[1024]; /* NCCL's own, when ours was set */

void nccl_text_set(const struct invocation *invocation, int status, bool is_repeated)
{
    const struct entry *entry = module_entry(invocation->entry->module, FN_ncclGetLastError);
    const char *own =
        entry ? (const char *)hook_forward(&entry->hook, (uint64_t[CALL_MAX_WORDS]){}) : nullptr;

    lock_take(LOCK_STALLS);
    snprintf(superseded, sizeof superseded, "%s", own ? own : "");
    if (!is_repeated)
        snprintf(text, sizeof text, "gpufault injected %s at %s",
                 catalog_status_name(LIBRARY_NCCL, status),
                 function_name(call_function(&invocation->call)));
    lock_release(LOCK_STALLS);
}

const char *nccl_text_merge(const char *own)
{
    lock_take(LOCK_STALLS);

    bool is_ours = *text && own && strncmp(own, superseded, sizeof superseded - 1) == 0;

    lock_release(LOCK_STALLS);
    return is_ours ? text : own;
}

void nccl_text_undo(void)
{
    lock_take(LOCK_STALLS);
    *text = 0;
    lock_release(LOCK_STALLS);
}
