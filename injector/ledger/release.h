/* What a call takes out of the ledger: what it names, and what ends with that. Needs LOCK_LEDGER.
 */
#pragma once

#include "base/invocation.h"

/* After a call that releases, or that has TRAIT_MOVES_RESOURCES. `runtime_holds_context` is whether
 * the runtime keeps the primary context of `device` alive. */
void release_note(struct invocation *invocation, int status, int device,
                  bool runtime_holds_context);
