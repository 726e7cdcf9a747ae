/* What a forked trial may do with files: whatever can be undone before its parent goes on. */
#pragma once

#include "arch/system_call.h"

#include <sys/types.h>

/* Returns false if `call` is not about a file. Abandons the trial if it may not be made. */
bool files_answer(const struct system_call *call, pid_t parent, long *result);
