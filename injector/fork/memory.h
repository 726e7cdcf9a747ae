/* Takes from a forked trial the memory that would reach its parent: every shared mapping, which
 * includes pinned memory, and the driver's code. */
#pragma once

/* Touching that memory, or any that is missing, then abandons the trial. */
void memory_isolate(void);
