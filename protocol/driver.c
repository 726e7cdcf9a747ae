#include "driver.h"

#include "catalog.h"

#include <dlfcn.h>

#include <unistd.h>

bool driver_is_in_kernel(void)
{
    return access("/dev/nvidiactl", F_OK) == 0;
}

bool driver_is_installed(void)
{
    if (driver_is_in_kernel())
        return true;

    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*get_version)(int *) = library ? dlsym(library, "cuDriverGetVersion") : nullptr;
    int version;

    /* The program must not find our failure in its own next dlerror(). */
    dlerror();
    return library && (!get_version || get_version(&version) != STATUS_CUDA_ERROR_STUB_LIBRARY);
}
