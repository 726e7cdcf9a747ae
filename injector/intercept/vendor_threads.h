/* A library that is linked statically has no addresses of its own to be known by. So the threads
 * that it starts are marked instead, and their calls are nested. */
#pragma once

/* From now on, a thread that is started inside an intercepted call stays inside. Needs LOCK_ROUTES.
 * Returns NULL, or why that cannot be done. */
[[nodiscard]] const char *vendor_threads_follow(void);
