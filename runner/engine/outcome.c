#include "engine/outcome.h"

#include <string.h>

void outcome_free(struct outcome *outcome)
{
    if (!outcome)
        return;
    recordings_free(outcome->recordings);
    g_free(outcome->out);
    g_free(outcome->err);
    g_free(outcome->injector);
    g_free(outcome->excerpt);
    g_clear_pointer(&outcome->files, g_hash_table_unref);
    g_free(outcome->check_output);
    g_free(outcome);
}

char *ending_text(int exit_status, int signal)
{
    const char *name = sigabbrev_np(signal);

    if (!signal)
        return g_strdup_printf("exited with status %d", exit_status);
    return name ? g_strdup_printf("was killed by SIG%s", name)
                : g_strdup_printf("was killed by signal %d", signal);
}
