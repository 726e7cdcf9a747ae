/* Function names as people write them. */
#pragma once

/* `symbol` demangled, without a version or a suffix such as ".cold" or ".isra.0". The result is
 * interned, and NULL if `symbol` is. */
const char *name_readable(const char *symbol);

/* A demangled name without its return type, template arguments and parameters, which are what
 * differs between compilers and optimisation levels. Free it with g_free(). */
char *name_bare(const char *name);

/* `name` as Class::function, without types, or `unknown` if it is NULL. The result is interned. */
const char *name_short(const char *name, const char *unknown);
