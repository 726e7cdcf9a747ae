/* The injector's end of fork_channel.h. */
#pragma once

#include <sys/types.h>

#include "fork_channel.h"

/* Offers a trial to the engine. If that is accepted, channel_end() must follow. */
bool channel_begin(const char *folder, unsigned trial);

/* Has the engine count what other threads have printed since then as the parent's. */
void channel_ready(void);

void channel_started(pid_t trial);

/* Says what keeps the trial from being forked, such as "another thread". */
void channel_give_up(const char *reason);

void channel_end(int wait_status);

/* Ends a forked trial that cannot go on as a restarted one would. Safe in a signal handler. */
[[noreturn]] void channel_abandon(const char *reason, const char *detail);
