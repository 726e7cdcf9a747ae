/* What the stand-in for NVML may ask of the simulated device. It gets the table from
 * cuGetExportTable(), as NVIDIA's libraries get theirs, so it initialises nothing. */
#pragma once

#include "state/devices.h"

#include <stdint.h>

constexpr int CARD_TABLE_ID_BYTES = 16;
#define CARD_TABLE_ID "gpufault's cards"

struct card_facts {
    char uuid[DEVICE_UUID_TEXT_BYTES];
    uint64_t total_bytes, free_bytes;
    bool is_in_use; /* by this process */
};

/* Cards are numbered as they are installed, whatever CUDA_VISIBLE_DEVICES says. */
struct card_table {
    unsigned (*count)(void);
    struct card_facts (*describe)(int card);
};

/* What cuGetExportTable() gives for `id`, or NULL. */
const void *card_table_find(const void *id);
