/* Function names as people write them. */
#pragma once

#include "model/names.h"

/* `symbol` demangled, without a version or a suffix such as ".cold" or ".isra.0". The result is
 * interned, and NULL if `symbol` is. */
const char *name_readable(const char *symbol);
