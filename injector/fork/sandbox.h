/* Keeps a forked trial from reaching its parent, or anything else outside itself. A system call
 * that could do so, or that would not give what a restarted trial gets, abandons the trial. */
#pragma once

/* In the parent, before each fork. */
void sandbox_prepare(void);

/* In the trial. There is no way out again. */
void sandbox_enter(void);
