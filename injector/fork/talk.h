/* The injector's end of fork_talk.h. */
#pragma once

#include "fork_talk.h"

/* Offers a trial to the engine. If that is accepted, talk_end() must follow. */
bool talk_begin(const char *folder, unsigned trial);

/* Says what keeps the trial from being forked, such as "another thread". */
void talk_give_up(const char *reason);

void talk_end(int wait_status);

/* Ends a forked trial that cannot go on as a restarted one would. Safe in a signal handler. */
[[noreturn]] void talk_abandon(const char *reason, const char *detail);
