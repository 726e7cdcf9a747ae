/* What a forked trial may do with files: print, and read without moving its host's offsets. */
#pragma once

#include "arch/x86_64/system_call.h"

/* In the host. */
void files_prepare(void);

/* Returns false if `call` is not about a file. Abandons the trial if it may not be made. */
bool files_answer(const struct system_call *call, long *result);
