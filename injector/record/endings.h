/* Writes down how the process ends and its stack at that moment: at exit, on a fatal signal, or
 * when the watchdog asks. The program's own signal handlers still run. */
#pragma once

/* Call once. It holds for forked children too. */
void endings_watch(void);
