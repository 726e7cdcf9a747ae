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

size_t outcome_size(const struct outcome *outcome)
{
    size_t size = strlen(outcome->out) + strlen(outcome->err);
    GHashTableIter each;
    void *bytes;

    for (g_hash_table_iter_init(&each, outcome->files);
         g_hash_table_iter_next(&each, nullptr, &bytes);)
        size += g_bytes_get_size(bytes);
    return size;
}

char *ending_text(int exit_status, int signal)
{
    const char *name = sigabbrev_np(signal);

    if (!signal)
        return g_strdup_printf("exited with status %d", exit_status);
    return name ? g_strdup_printf("was killed by SIG%s", name)
                : g_strdup_printf("was killed by signal %d", signal);
}
