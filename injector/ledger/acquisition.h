/* What a call that has succeeded adds to the ledger. */
#pragma once

#include "base/invocation.h"

/* Needs LOCK_LEDGER. `is_on_host` is true of physical memory that takes none of the device's. */
void acquisition_note(struct invocation *invocation, int device, bool is_on_host, bool is_pending);
