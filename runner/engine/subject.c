#include "engine/subject.h"

#include "driver.h"
#include "process/launch.h"
#include "settings.h"

struct subject *subject_new(const struct launch_options *launch, char **command, char **base,
                            struct error *err)
{
    static const char *const rule_variables[] = {"FAULT_SPEC", "FAULT_SPEC_FILE", "FAULT_LOG",
                                                 "FAULT_TALLY"};
    g_auto(GStrv) without_rules = g_strdupv(base);

    for (size_t index = 0; index < G_N_ELEMENTS(rule_variables); index++)
        without_rules = g_environ_unsetenv(without_rules, rule_variables[index]);

    char **environment = launch_environment(launch, without_rules, err);

    if (!environment)
        return nullptr;

    struct subject *subject = g_new0(struct subject, 1);

    subject->command = g_strdupv(command);
    /* Python would write beside the sources, and differently in the first run. */
    subject->environment = g_environ_setenv(environment, "PYTHONDONTWRITEBYTECODE", "1", false);
    subject->workspace = g_new0(struct workspace, 1);
    subject->check = g_strdup(launch->check);
    return subject;
}

void subject_free(struct subject *subject)
{
    workspace_close(subject->workspace);
    g_free(subject->workspace);
    g_free(subject->test);
    g_strfreev(subject->command);
    g_free(subject->directory);
    g_free(subject->input);
    g_free(subject->check);
    g_strfreev(subject->environment);
    g_free(subject->suite);
    g_free(subject->config);
    g_clear_pointer(&subject->criteria, criteria_free);
    g_free(subject);
}

char *subject_device(const struct subject *subject)
{
    struct settings settings = {.device_count = 1};
    struct error ignored; /* launch_environment() has checked the value */

    (void)settings_apply(&settings, "FAULT_DEVICE",
                         g_environ_getenv(subject->environment, "FAULT_DEVICE"), &ignored);
    if (settings.device == DEVICE_GPU || (settings.device != DEVICE_SIM && driver_is_installed()))
        return g_strdup("gpu");
    return settings.device_count > 1 ? g_strdup_printf("sim:%u", settings.device_count)
                                     : g_strdup("sim");
}
