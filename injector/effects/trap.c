#include "effects/trap.h"

#include "base/process.h"
#include "device/device.h"

static const char kernel_source[] = ".version 7.0\n"
                                    ".target sm_50\n"
                                    ".address_size 64\n"
                                    ".visible .entry gpufault_trap() { trap; }\n";

void trap_launch(const struct invocation *invocation)
{
    uint64_t module = 0, kernel = 0, stream = 0;
    struct error err;

    call_stream(&invocation->call, &stream);

    int status =
        DEVICE_ASK(nullptr, FN_cuModuleLoadData, (uintptr_t)&module, (uintptr_t)kernel_source);

    if (status == 0)
        status = DEVICE_ASK(nullptr, FN_cuModuleGetFunction, (uintptr_t)&kernel, module,
                            (uintptr_t)"gpufault_trap");
    if (status == 0)
        status = DEVICE_ASK(nullptr, FN_cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream);

    const struct status *known = catalog_find_status(LIBRARY_DRIVER, status);

    /* An earlier trap has already done what was asked. */
    if (status == 0 || (known && known->sticky))
        return;
    error_set(&err, "cannot launch a kernel that traps: the driver gives %d (%s); use 'async'",
              status, catalog_status_name(LIBRARY_DRIVER, status));
    process_fail(&err);
}
