/* Every GPU call in the user's own code, reached or not, from the machine code and its debug
 * information. A line that launches a kernel, or calls a library's template that uses the GPU, is
 * such a call too. */
#pragma once

#include "model/model.h"
#include "symbols/symbols.h"

/* Fills `sweep->calls` from the modules that `symbols` has seen, the programs of the clean runs,
 * and the libraries that those load. Call it once the sites are listed. */
void calls_find(struct symbols *symbols, struct sweep *sweep);
