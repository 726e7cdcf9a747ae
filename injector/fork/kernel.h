/* What the fork engine asks of the kernel without the C library, whose locks a stopped thread may
 * hold, and whose functions the injector itself diverts. */
#pragma once

#include <signal.h>

/* Visits the names in a folder of /proc that are numbers. False if it cannot be read, or once
 * `visit` returns false. The descriptor that reads it is passed as `own`. */
bool kernel_each_number(const char *folder, bool (*visit)(int number, int own));

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* Replaces a handler that the C library has installed, and returns that. No signal is taken while
 * the new one runs. NULL, with nothing changed, if there was none. */
signal_handler *kernel_replace_handler(int number, signal_handler *handler);
