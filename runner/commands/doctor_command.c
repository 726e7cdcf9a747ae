/* gpufault doctor: what would happen here, and what stands in the way. */
#include "commands/command.h"
#include "commands/doctor.h"
#include "driver.h"
#include "process/launch.h"
#include "settings.h"

#include <stdio.h>
#include <sys/mman.h>

static struct launch_options launch;

static void add_flags(GOptionContext *flags)
{
    launch_add_flags(flags, &launch);
}

static void print_device(char **environment)
{
    struct settings settings = {.device_count = 1};
    struct error unused;

    (void)settings_apply(&settings, "FAULT_DEVICE", g_environ_getenv(environment, "FAULT_DEVICE"),
                         &unused);
    if (settings.device == DEVICE_SIM)
        printf("Device:    simulated, as asked, with %u GPU(s)\n", settings.device_count);
    else if (driver_is_in_kernel())
        puts("Device:    the real GPU; --device sim simulates one instead");
    else if (settings.device == DEVICE_GPU || driver_is_installed())
        puts("Device:    the real GPU, but no kernel driver is in sight; --device sim needs none");
    else
        puts("Device:    simulated, because no NVIDIA driver is installed");
}

/* Tries on this command's own code what the injector does to a library's. */
static bool check_patching(void)
{
    void *page = (void *)((uintptr_t)check_patching & -(uintptr_t)getpagesize());

    /* NOLINTNEXTLINE(*MmapWriteExec): the injector needs just this. */
    if (mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC) == 0)
        return mprotect(page, 1, PROT_READ | PROT_EXEC) == 0;
    puts("Problem:   this system forbids changing code in memory, so nothing can be intercepted\n"
         "  Remedy:  turn off MemoryDenyWriteExecute, or allow execmem and execmod in SELinux");
    return false;
}

static int run(char **operands, struct error *err)
{
    g_auto(GStrv) inherited = g_get_environ();
    g_auto(GStrv) environment = launch_environment(&launch, inherited, err);
    g_autofree char *folder = launch_library_folder();

    if (!environment)
        return -1;
    printf("Injector:  %s/libgpufault.so, version " GPUFAULT_VERSION "\n", folder);
    print_device(environment);

    bool is_well = check_patching();

    for (; *operands; operands++) {
        g_autofree char *path = g_file_test(*operands, G_FILE_TEST_IS_REGULAR)
                                    ? g_canonicalize_filename(*operands, nullptr)
                                    : g_find_program_in_path(*operands);

        if (!path) {
            error_set(err, "there is no program or library '%s'", *operands);
            return -1;
        }
        is_well &= program_examine(path, environment);
    }
    return is_well ? 0 : 1;
}

const struct command doctor_command = {
    .name = "doctor",
    .operands = "[PROGRAM]",
    .summary = "Say which device would be used, and whether a program can be intercepted",
    .description = "PROGRAM may also be a shared library, such as a plugin or a Python extension.\n"
                   "It is read, never run. The exit status is 1 if there is a problem.\n",
    .add_flags = add_flags,
    .run = run,
};
