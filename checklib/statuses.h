/* What the catalog says about each status, for the record of a failure. */
#pragma once

#include <gpufault/check.h>

/* Sets the library, code, name and flags of `failure`. */
void gf_identify_status_(struct gf_failure *failure, enum gf_library_ library, unsigned code);
