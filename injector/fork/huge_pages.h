/* Makes a parent cheaper to fork. Most of a fork is the copy of the page tables, and cuBLASLt alone
 * fills 20,000 entries that a trial never writes. */
#pragma once

/* Has the kernel put each stretch of memory that is all in use on one huge page, if it can. The
 * contents stay as they are, and the process does not grow. */
void huge_pages_gather(void);
