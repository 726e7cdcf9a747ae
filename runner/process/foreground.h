/* Runs one command in this process's place, as far as its caller can tell. */
#pragma once

/* Passes signals on to the command, and returns its wait status. If it cannot be started, says so
 * and returns -126 or -127, as env(1) would exit. */
int foreground_run(char **command, char **environment);

/* Returns the command's exit status, or dies of the signal that it died of. */
int foreground_end_as(int wait_status);
