/* A site is a function and the call stack that it was called from. Under Python, only the user's
 * own frames tell sites apart, so one site stands for all the native stacks in installed packages
 * that lead from a line to the function. Sites are interned and never
 * freed. Everything here is free of locks, and so safe across threads and fork. */
#pragma once

#include "base/invocation.h"
#include "recording.h"

/* Never NULL, and kept in `invocation` once asked. Past SITE_LIMIT sites, every new one is the
 * same site, with id 0 and no frames. Call it on the thread that makes the call, during it. */
struct site *site_of(struct invocation *invocation);

/* The site that the call would have by its native stack alone. Outside Python, that is site_of().
 */
struct site *site_native_of(struct invocation *invocation);

/* 48 bits, the same in every run of one build. Print it with SITE_ID_FORMAT. */
uint64_t site_id(const struct site *site);

/* Below SITE_LIMIT, and different for each site: for tables with an element per site. */
unsigned site_index(const struct site *site);

/* Points `addresses` at the return addresses, innermost first, and returns how many there are: at
 * most STACK_LIMIT. The first is in the caller of the vendor's function. Of a site under Python,
 * they are those of its first call. */
size_t site_frames(const struct site *site, const uintptr_t **addresses);

/* The same with the Python frames in place of the interpreter's, for showing to people. The address
 * of a Python frame points at no code: see python_function.h. */
size_t site_shown_frames(const struct site *site, const uintptr_t **addresses);

/* NULL for the site with id 0. */
const struct function *site_function(const struct site *site);
