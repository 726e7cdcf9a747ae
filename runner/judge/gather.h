/* Works out the facts about a run from its outcome and the clean runs. */
#pragma once

#include "judge/evidence.h"

/* The first four members of `evidence`, and `faults`, must be set. `lead_site` is 0 for the first
 * fault. */
void evidence_gather(struct evidence *evidence, uint64_t lead_site);
