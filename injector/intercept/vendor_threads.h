/* Knows the threads that NVIDIA's libraries start by who made them. Needs LOCK_ROUTES. */
#pragma once

/* From now on, a recorded process leaves a mark for each such thread: see VENDOR_THREAD_FORMAT.
 * Returns NULL, or why that cannot be done. */
const char *vendor_threads_mark(void);

/* The same, and all their calls are nested. That is for a library that is linked statically, which
 * has no addresses of its own to be known by. */
[[nodiscard]] const char *vendor_threads_follow(void);
