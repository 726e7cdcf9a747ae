/* The card that is simulated: an H100. */
#pragma once

#include <stdlib.h>
#include <string.h>

#define CARD_NAME "NVIDIA H100 (simulated by gpufault)"

constexpr int CARD_ARCHITECTURE = 90;
constexpr int CARD_DRIVER_VERSION = 13000;
constexpr int CARD_PROCESSORS = 132;
constexpr int CARD_WARP = 32;
constexpr int CARD_BLOCK_THREADS = 1024;
constexpr int CARD_BLOCK_DEPTH = 64;
constexpr int CARD_GRID_WIDTH = 0x7fffffff;
constexpr int CARD_GRID_HEIGHT = 65535;
constexpr int CARD_PROCESSOR_THREADS = 2048;
constexpr int CARD_PROCESSOR_BLOCKS = 32;
constexpr int CARD_PROCESSOR_SHARED_BYTES = 233472;
constexpr int CARD_BLOCK_SHARED_BYTES = 49152;
constexpr int CARD_BLOCK_SHARED_OPT_IN_BYTES = 232448;
constexpr int CARD_BLOCK_SHARED_RESERVED_BYTES = 1024;
constexpr int CARD_CLUSTER_BLOCKS = 8;
constexpr int CARD_GREATEST_PRIORITY = -5;
constexpr int CARD_FIRST_BUS = 0x10;

/* Which of the machine's devices a PCI address such as 0000:11:00.0 would be. */
static inline int card_on_bus(const char *text)
{
    const char *colon = strchr(text, ':');

    /* The domain before the bus is optional. */
    return (int)strtol(colon && strchr(colon + 1, ':') ? colon + 1 : text, nullptr, 16) -
           CARD_FIRST_BUS;
}
