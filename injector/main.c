/* How the injector comes to run: when it is loaded, and whenever another module is. */
#include "base/process.h"
#include "intercept/modules.h"
#include "intercept/patch.h"
#include "intercept/routes.h"
#include "lifetime/lifetime.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

static bool is_loaded;

static void notice_modules(void)
{
    int saved_errno = errno;

    lifetime_start();
    modules_scan();
    errno = saved_errno;
}

/* Every module's start-up code calls this, if it exists, before the module's constructors. */
__attribute__((visibility("default"), no_sanitize_address)) void __gmon_start__(void)
{
#ifdef __SANITIZE_ADDRESS__
    extern void __asan_init(void);

    __asan_init();
#endif
    /* A module that is marked to start first, as Valgrind's is, comes before the C library. */
    if (environ || is_loaded)
        notice_modules();
}

static struct entry profiler_start;

static void notice_modules_and_start_profiler(void)
{
    notice_modules();
    profiler_start.hook.original();
}

__attribute__((constructor)) static void load(void)
{
    Dl_info self, owner;

    is_loaded = true;
    notice_modules();
    dladdr((void *)load, &self);

    void *called = dlsym(dlopen(nullptr, RTLD_LAZY), "__gmon_start__");

    if (!called) {
        /* Opened with RTLD_LOCAL, where later modules would not find the function. */
        dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
        dlerror();
    } else if (dladdr(called, &owner) && owner.dli_fbase != self.dli_fbase) {
        /* A program built with -pg has its own. */
        const char *problem =
            patch_divert(&profiler_start, called, notice_modules_and_start_profiler);
        struct error err;

        if (problem && routes_watches(WATCH_ASKED)) {
            error_set(&err, "cannot intercept the libraries of a program built with -pg: %s",
                      problem);
            process_fail(&err);
        }
    }
}
