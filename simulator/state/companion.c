#include "state/companion.h"

#include "state/monitor.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

constexpr int OLDEST_MAJOR = 12;
constexpr int NEWEST_MAJOR = 13;

const struct ptx_library *_Atomic executor;

const void *companion_load(const char *file, const char *symbol)
{
    char own[PATH_MAX];
    char path[PATH_MAX + NAME_MAX];
    struct link_map *map;
    Dl_info info;

    dladdr1((const void *)&executor, &info, (void **)&map, RTLD_DL_LINKMAP);
    snprintf(own, sizeof own, "%s", info.dli_fname);
    /* A shared library's own path may be relative to a folder that the program has since left. */
    bool has_origin = *map->l_name && dlinfo(map, RTLD_DI_ORIGIN, own) == 0;

    snprintf(path, sizeof path, "%s/gpufault/%s", has_origin ? own : dirname(own), file);

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const void *address = library ? dlsym(library, symbol) : nullptr;

    if (!address)
        monitor_stop("cannot load a part of itself, so install gpufault whole: %s", dlerror());
    return address;
}

void *companion_vendor_function(const char *file, const char *name)
{
    void *function = nullptr;
    int copies = 0;

    for (int major = OLDEST_MAJOR; major <= NEWEST_MAJOR; major++) {
        char soname[NAME_MAX];

        snprintf(soname, sizeof soname, "%s.%d", file, major);

        void *library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);

        if (library) {
            function = dlsym(library, name);
            copies++;
            dlclose(library);
        }
    }
    /* The program must not find our failure in its own next dlerror(). */
    dlerror();
    /* With two versions loaded, it is not known whose objects the program holds. */
    return copies == 1 ? function : nullptr;
}

void executor_load(void)
{
    if (!executor)
        executor = companion_load("libgpufault_ptx.so", "gpufault_ptx");
}
