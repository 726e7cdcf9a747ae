#include "fork/memory.h"

#include "arch/detour.h"
#include "arch/system_call.h"
#include "base/mappings.h"
#include "device/device.h"
#include "fork/channel.h"
#include "fork/kernel.h"
#include "record/file.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>

static uintptr_t driver_start, driver_end;

/* Its entry points go on to their hooks. The rest is entered only by the runtime, through private
 * tables, and by exit(); both get the answer that a real driver gives in a forked child. */
static void enter_driver(ucontext_t *context)
{
    const struct module *driver = device_driver();

    for (size_t index = 0; index < driver->entry_count; index++) {
        const struct entry *entry = &driver->entries[index];

        if ((uintptr_t)entry->address == context_address(context) && !entry->problem) {
            context_jump(context, detour_of(entry->address));
            return;
        }
    }
    context_return(context, STATUS_CUDA_ERROR_NOT_INITIALIZED);
}

static void on_bad_access(int, siginfo_t *, void *context)
{
    if (context_address(context) < driver_start || context_address(context) >= driver_end)
        channel_abandon("memory that it does not have", "");
    enter_driver(context);
}

/* Patching has split the driver's code into several mappings. Were any left to run, its exit
 * handler would wait for threads that the trial does not have. */
static bool isolate_mapping(const struct mapping *mapping, void *)
{
    uintptr_t start = mapping->start, end = mapping->end;

    if (mapping->is_executable && start >= driver_start && start < driver_end)
        return mprotect((void *)start, end - start, PROT_READ) == 0;
    return !mapping->is_writable || !mapping->is_shared || start == (uintptr_t)recording ||
           mmap((void *)start, end - start, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

void memory_isolate(void)
{
    const struct module *driver = device_is_simulated() ? nullptr : device_driver();

    struct dl_find_object found;

    if (driver && _dl_find_object(driver->entries[0].address, &found) == 0) {
        driver_start = (uintptr_t)found.dlfo_map_start;
        driver_end = (uintptr_t)found.dlfo_map_end;
    }
    if (!mappings_each(isolate_mapping, nullptr))
        channel_abandon("memory of its own", "");
    kernel_replace_handler(SIGSEGV, on_bad_access);
    kernel_replace_handler(SIGBUS, on_bad_access);
}
