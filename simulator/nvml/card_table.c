#include "nvml/card_table.h"

#include "state/context.h"
#include "state/monitor.h"
#include "state/storage.h"
#include <string.h>

static unsigned count(void)
{
    return devices_count();
}

static struct card_facts describe(unsigned card)
{
    struct card_facts facts = {.name = "NVIDIA H100 (simulated by gpufault)",
                               .uuid = "gpufault-device",
                               .bus = 0x10 + card,
                               .total_bytes = STORAGE_DEVICE_BYTES,
                               .free_bytes = STORAGE_DEVICE_BYTES};

    facts.uuid[sizeof facts.uuid - 1] = card;
    monitor_enter();
    uint64_t free_bytes = storage_free_bytes((int)card);

    facts.is_in_use = context_primary((int)card)->is_active ||
                      free_bytes < STORAGE_DEVICE_BYTES - STORAGE_CONTEXT_BYTES;
    monitor_leave();
    if (facts.is_in_use)
        facts.free_bytes = free_bytes;
    return facts;
}

const struct card_table *card_table_find(const void *id)
{
    static const struct card_table table = {count, describe};

    return id && memcmp(id, CARD_TABLE_ID, CARD_TABLE_ID_BYTES) == 0 ? &table : nullptr;
}
