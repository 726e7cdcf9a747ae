/* Finds the live resources that nothing in the program leads to any more, as a leak checker does:
 * from its variables, through its heap. It looks when exit() is called after a fault, since the
 * destructors that follow may free a cache without releasing what it holds. */
#pragma once

/* Call it once, before the program has allocated much. */
void owners_watch(void);

/* For the handler of a bad access. Does not return if that happened in this thread's search. */
void owners_abandon_search(void);
