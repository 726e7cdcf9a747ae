/* What must be read from the machine code of a statically linked CUDA runtime. */
#pragma once

#include "contents.h"
#include "image.h"

/* Adds the entry points of a runtime that has no symbols. False if they cannot be found. */
bool static_runtime_find_entries(struct survey *survey, const struct image *image);

/* Widens the vendor's range, which spans the entry points, to all code that calls the driver. */
void static_runtime_widen(struct survey *survey, const struct image *image);
