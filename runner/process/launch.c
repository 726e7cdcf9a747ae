#include "process/launch.h"

#include "driver.h"
#include "settings.h"

#include <string.h>

void launch_add_flags(GOptionContext *flags, struct launch_options *options)
{
    const GOptionEntry entries[] = {
        {"device", 0, 0, G_OPTION_ARG_FILENAME, &options->device,
         "gpu, sim, sim:N, or auto, which simulates where no driver is installed", "DEVICE"},
        {"memory", 0, 0, G_OPTION_ARG_FILENAME, &options->memory,
         "Pretend that each device has only this much memory, such as 2GiB", "SIZE"},
        {"kernels", 0, 0, G_OPTION_ARG_FILENAME, &options->kernels,
         "Whether the simulated device runs kernels: on or off", "on|off"},
        {},
    };

    g_option_context_add_main_entries(flags, entries, nullptr);
}

char *launch_library_folder(void)
{
    g_autofree char *command = g_file_read_link("/proc/self/exe", nullptr);
    g_autofree char *folder = g_path_get_dirname(command ? command : ".");

    return g_canonicalize_filename(GPUFAULT_BIN_TO_LIB, folder);
}

static char **add_to_list(char **environment, const char *name, const char *item)
{
    const char *old = g_environ_getenv(environment, name);
    g_autofree char *list = old && *old ? g_strconcat(old, ":", item, nullptr) : g_strdup(item);

    return old && g_str_has_suffix(old, item) ? environment
                                              : g_environ_setenv(environment, name, list, true);
}

static char **add_injector(char **environment, const char *folder, const char *injector)
{
    /* AddressSanitizer otherwise refuses to start behind a preloaded library. */
    environment = add_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    if (!strchr(folder, ' '))
        return add_to_list(environment, "LD_PRELOAD", injector);
    /* A space separates the items of LD_PRELOAD, but not those of LD_LIBRARY_PATH. */
    environment = add_to_list(environment, "LD_LIBRARY_PATH", folder);
    return add_to_list(environment, "LD_PRELOAD", "libgpufault.so");
}

/* First, since Python imports only one sitecustomize.py. Ours goes on to the user's. */
static char **add_python_agent(char **environment, const char *folder)
{
    const char *old = g_environ_getenv(environment, "PYTHONPATH");
    g_autofree char *agent = g_build_filename(folder, "gpufault", "agent", nullptr);
    g_autofree char *list = g_strjoin(":", agent, old && *old ? old : nullptr, nullptr);

    return old && g_str_has_prefix(old, agent)
               ? environment
               : g_environ_setenv(environment, "PYTHONPATH", list, true);
}

char **launch_environment(const struct launch_options *options, char **base, struct error *err)
{
    g_autofree char *folder = launch_library_folder();
    g_autofree char *injector = g_build_filename(folder, "libgpufault.so", nullptr);
    g_autofree char *stand_ins = g_build_filename(folder, "gpufault", nullptr);
    const char *chosen = options->device ? options->device : g_environ_getenv(base, "FAULT_DEVICE");
    const char *cap = options->memory ? options->memory : g_environ_getenv(base, "FAULT_MEMORY");
    struct settings settings = {.device = DEVICE_UNASKED};

    if (!settings_apply(&settings, "FAULT_DEVICE", chosen, err) ||
        !settings_apply(&settings, "FAULT_MEMORY", cap, err) ||
        !settings_apply(&settings, "FAULT_KERNELS", options->kernels, err))
        return nullptr;
    if (!g_file_test(injector, G_FILE_TEST_IS_REGULAR) || strchr(folder, ':')) {
        error_set(err, "cannot preload %s; install gpufault whole, in a path with no ':'",
                  injector);
        return nullptr;
    }

    char **environment = add_injector(add_python_agent(g_strdupv(base), folder), folder, injector);

    environment = g_environ_setenv(environment, "FAULT_DEVICE",
                                   settings.device == DEVICE_UNASKED ? "auto" : chosen, true);
    if (options->memory)
        environment = g_environ_setenv(environment, "FAULT_MEMORY", options->memory, true);
    if (options->kernels)
        environment = g_environ_setenv(environment, "FAULT_KERNELS", options->kernels, true);
    if (settings.device != DEVICE_GPU && !driver_is_installed())
        environment = add_to_list(environment, "LD_LIBRARY_PATH", stand_ins);
    return environment;
}
