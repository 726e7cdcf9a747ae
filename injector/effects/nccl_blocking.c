#include "effects/nccl_blocking.h"

#include "base/lock.h"
#include "base/process.h"
#include "catalog_layouts.h"
#include "intercept/routes.h"

#include <stdlib.h>
#include <sys/queue.h>

struct known {
    LIST_ENTRY(known) link;
    uint64_t communicator;
    bool is_non_blocking;
};

/* Under LOCK_STALLS. */
static LIST_HEAD(, known) all_known;
/* A non-blocking split gives its handle only later, so that one is not in the list. */
static bool has_late_handles;
static atomic_bool has_non_blocking;

static struct known *find(uint64_t communicator)
{
    struct known *known;

    LIST_FOREACH (known, &all_known, link)
        if (known->communicator == communicator)
            break;
    return known;
}

bool nccl_is_non_blocking(uint64_t communicator)
{
    if (!has_non_blocking || !communicator)
        return false;
    lock_take(LOCK_STALLS);

    const struct known *known = find(communicator);
    bool answer = known ? known->is_non_blocking : has_late_handles;

    lock_release(LOCK_STALLS);
    return answer;
}

void nccl_blocking_forget(uint64_t communicator)
{
    lock_take(LOCK_STALLS);

    struct known *known = find(communicator);

    if (known)
        LIST_REMOVE(known, link);
    lock_release(LOCK_STALLS);
    free(known);
}

static bool makes_non_blocking(const struct call *call)
{
    const char *forced = getenv("NCCL_COMM_BLOCKING");

    if (forced && (*forced == '0' || *forced == '1'))
        return *forced == '0';
    for (unsigned index = 0; index < call->symbol->parameter_count; index++) {
        const char *name = catalog_text(symbol_parameter(call->symbol, index)->name);
        const char *config = strcmp(name, "config") == 0 ? call_pointer(call, index) : nullptr;

        if (config)
            return *(const int *)(config + OFFSET_ncclConfig_t_blocking(CUDA_13)) == 0;
    }
    return nccl_is_non_blocking(nccl_communicator_of(call));
}

void nccl_blocking_note(const struct call *call)
{
    const uint64_t *made = call_pointer(call, symbol_find_role(call->symbol, ROLE_ACQUIRED));
    bool is_non_blocking = makes_non_blocking(call);

    if (is_non_blocking) {
        has_non_blocking = true;
        /* A group that fails must know which of them it holds. */
        routes_watch(WATCH_ALL);
    }
    for (uint64_t index = 0; made && index < call_role(call, ROLE_ACQUIRED_COUNT, 1); index++) {
        struct known *known = process_allocate(sizeof *known);

        *known = (struct known){.communicator = made[index], .is_non_blocking = is_non_blocking};
        nccl_blocking_forget(known->communicator);
        lock_take(LOCK_STALLS);
        has_late_handles |= is_non_blocking && !known->communicator;
        LIST_INSERT_HEAD(&all_known, known, link);
        lock_release(LOCK_STALLS);
    }
}
