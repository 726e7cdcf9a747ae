#include "symbols/names.h"

#include "model/intern.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* From the C++ ABI, which has no header for C. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

const char *name_readable(const char *symbol)
{
    if (!symbol)
        return nullptr;

    g_autofree char *stem = g_strndup(symbol, strcspn(symbol, ".@"));
    char *demangled =
        g_str_has_prefix(stem, "_Z") ? __cxa_demangle(stem, nullptr, nullptr, nullptr) : nullptr;
    const char *name = intern(demangled ? demangled : *stem ? stem : symbol);

    free(demangled);
    return name;
}
