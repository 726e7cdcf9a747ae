#include "fork/exit_handlers.h"

#include "catalog.h"
#include "intercept/patch.h"
#include "stack/unwind.h"

#include <fnmatch.h>
#include <string.h>

typedef int registration(void (*handler)(void *), void *argument, void *module);

extern registration __cxa_atexit;

static struct entry entry;

static bool only_frees_tables(const void *module)
{
    const char *name = basename(code_place_of((uintptr_t)module).path);
    enum library_id library = catalog_library_of_file(name);

    if (fnmatch("libtorch_@(cpu|cuda|python).so", name, FNM_EXTMATCH) == 0)
        return true;

    /* The program can tell when the runtime has gone, and the other two have peers to leave. */
    return library != LIBRARY_COUNT && library != LIBRARY_RUNTIME && library != LIBRARY_DRIVER &&
           library != LIBRARY_NCCL;
}

static int register_unless_spared(void (*handler)(void *), void *argument, void *module)
{
    static thread_local const void *last_module;
    static thread_local bool is_spared;

    if (module != last_module)
        is_spared = only_frees_tables(module);
    last_module = module;
    return is_spared ? 0 : ((registration *)entry.hook.original)(handler, argument, module);
}

void exit_handlers_spare(void)
{
    /* If this fails, trials are only slower. */
    (void)patch_divert(&entry, (void *)__cxa_atexit, (void (*)(void))register_unless_spared);
}
