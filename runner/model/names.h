/* Shorter forms of the names of C++ functions. */
#pragma once

/* A demangled name without its return type, template arguments and parameters, which are what
 * differs between compilers and optimisation levels. Free it with g_free(). */
char *name_bare(const char *name);

/* `name` as Class::function, without types, or `unknown` if it is NULL. The result is interned. */
const char *name_short(const char *name, const char *unknown);

/* `name` itself if it is short, or else as much of it as is. The result is not to be freed. */
const char *name_brief(const char *name);
