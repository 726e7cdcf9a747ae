/* Turns Ctrl-C, SIGTERM and SIGHUP into a request to stop. */
#pragma once

/* Starts catching them. A second Ctrl-C ends the process at once. */
void interrupt_catch(void);

/* The signal that asked us to stop, or 0. */
int interrupt_signal(void);
