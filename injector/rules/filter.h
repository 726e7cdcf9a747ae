/* The filters of a rule. Facts are gathered first, because that may call the vendor's code, and
 * no lock may be held then. */
#pragma once

#include "rules/live_rule.h"

struct facts {
    unsigned known; /* OPTION_* bits */
    uint64_t rank, device, bytes;
    const char *kernel;
    const struct site *site, *native_site;
};

/* Finds out what the filters among `options` need to know about the call. */
void filter_gather(struct facts *facts, struct invocation *invocation, unsigned options);

bool filter_passes(const struct live_rule *live, const struct facts *facts);
