/* What a forked trial may do with files: print, and read without moving its parent's offsets. */
#pragma once

#include "arch/system_call.h"

/* In the parent. */
void files_prepare(void);

/* Returns false if `call` is not about a file. Abandons the trial if it may not be made. */
bool files_answer(const struct system_call *call, long *result);
