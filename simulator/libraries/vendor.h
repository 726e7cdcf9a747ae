/* Calling the vendor's own code from a model. */
#pragma once

#include <dlfcn.h>

/* A function of a shared library that the program has loaded, or NULL. Call it outside the monitor.
 */
static inline void *vendor_function(const char *soname, const char *name)
{
    void *library = dlopen(soname, RTLD_LAZY | RTLD_NOLOAD);
    void *function = library ? dlsym(library, name) : nullptr;

    if (library)
        dlclose(library);
    /* The program must not find our failure in its own next dlerror(). */
    dlerror();
    return function;
}
