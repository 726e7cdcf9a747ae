#include "nvml/card_table.h"

#include "state/context.h"
#include "state/monitor.h"
#include "state/storage.h"
#include <string.h>

static unsigned count(void)
{
    return devices_installed();
}

static struct card_facts describe(int card)
{
    struct card_facts facts = {.total_bytes = STORAGE_DEVICE_BYTES,
                               .free_bytes = STORAGE_DEVICE_BYTES};

    device_uuid_text(card, facts.uuid);
    monitor_enter();
    /* Only a process that has asked about devices has read CUDA_VISIBLE_DEVICES. */
    for (int device = 0; device < devices_installed(); device++) {
        uint64_t free_bytes = storage_free_bytes(device);
        bool is_in_use = context_primary(device)->is_active ||
                         free_bytes < STORAGE_DEVICE_BYTES - STORAGE_CONTEXT_BYTES;

        if (is_in_use && device_installed_as(device) == card) {
            facts.is_in_use = true;
            facts.free_bytes = free_bytes;
        }
    }
    monitor_leave();
    return facts;
}

const void *card_table_find(const void *id)
{
    static const struct card_table table = {count, describe};
    /* A table of NVIDIA's starts with its size. With an empty one CUPTI uses its own functions;
     * with none, even cuptiGetVersion() recurses until the stack overflows. */
    static const uint64_t CUPTI_ID[] = {0x428ea49c9b3fb67c, 0x7fed6a6eb6be84a4};
    static const uint64_t empty = sizeof empty;

    if (id && memcmp(id, CUPTI_ID, sizeof CUPTI_ID) == 0)
        return &empty;
    return id && memcmp(id, CARD_TABLE_ID, CARD_TABLE_ID_BYTES) == 0 ? &table : nullptr;
}
