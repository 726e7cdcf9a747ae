/* What a card holds and how it runs. */
#include "cuda/card.h"
#include "nvml.h"

#include <stddef.h>
#include <string.h>
#include <unistd.h>

/* Total, free and used. */
int nvmlDeviceGetMemoryInfo(uintptr_t device, uint64_t bytes[3])
{
    struct card_facts facts;
    int status = look_up(device, bytes, &facts);

    if (status || !bytes)
        return status;
    bytes[0] = facts.total_bytes;
    bytes[1] = facts.free_bytes;
    bytes[2] = facts.total_bytes - facts.free_bytes;
    return 0;
}

struct memory_v2 {
    unsigned version;
    uint64_t total, reserved, free, used;
};

int nvmlDeviceGetMemoryInfo_v2(uintptr_t device, struct memory_v2 *memory)
{
    uint64_t bytes[3] = {};
    int status = nvmlDeviceGetMemoryInfo(device, memory ? bytes : nullptr);

    if (status || !memory || memory->version != (2 << 24 | sizeof *memory))
        return status ? status : VERSION_MISMATCH;
    *memory = (struct memory_v2){memory->version, bytes[0], 0, bytes[1], bytes[2]};
    return 0;
}

/* The first version ends before the instances. */
struct process_info {
    unsigned pid;
    uint64_t used_bytes;
    unsigned instances[2];
};

static int list_processes(uintptr_t device, unsigned *count, void *infos, size_t info_size)
{
    struct card_facts facts;
    int status = look_up(device, count, &facts);

    if (status)
        return status;

    struct process_info own = {getpid(), facts.total_bytes - facts.free_bytes, {-1, -1}};
    bool has_room = *count > 0 && infos;

    *count = facts.is_in_use;
    if (facts.is_in_use && has_room)
        memcpy(infos, &own, info_size);
    return facts.is_in_use && !has_room ? INSUFFICIENT_SIZE : 0;
}

int nvmlDeviceGetComputeRunningProcesses(uintptr_t device, unsigned *count, void *infos)
{
    return list_processes(device, count, infos, offsetof(struct process_info, instances));
}

int nvmlDeviceGetComputeRunningProcesses_v2(uintptr_t device, unsigned *count, void *infos)
{
    return list_processes(device, count, infos, sizeof(struct process_info));
}
ALIAS(nvmlDeviceGetComputeRunningProcesses_v3, nvmlDeviceGetComputeRunningProcesses_v2)

/* The figures of an idle card. */
#define NUMBER(name, number)                                                                       \
    int nvmlDeviceGet##name(uintptr_t device, unsigned *output)                                    \
    {                                                                                              \
        return reply_number(device, output, number);                                               \
    }

NUMBER(Index, device - 1)
NUMBER(MinorNumber, device - 1)
NUMBER(Architecture, 9)
NUMBER(ComputeMode, 0)
NUMBER(PerformanceState, 0)
NUMBER(NumGpuCores, CARD_PROCESSORS * 128)
NUMBER(MemoryBusWidth, 5120)
NUMBER(CurrPcieLinkGeneration, 5)
NUMBER(MaxPcieLinkGeneration, 5)
NUMBER(CurrPcieLinkWidth, 16)
NUMBER(MaxPcieLinkWidth, 16)
NUMBER(PowerUsage, 70000)
NUMBER(PowerManagementLimit, 700000)
NUMBER(EnforcedPowerLimit, 700000)

int nvmlDeviceGetTemperature(uintptr_t device, int, unsigned *celsius)
{
    return reply_number(device, celsius, 30);
}

int nvmlDeviceGetUtilizationRates(uintptr_t device, unsigned percentages[2])
{
    int status = reply_number(device, percentages, 0);

    return status ? status : reply_number(device, percentages + 1, 0);
}

int nvmlDeviceGetMaxClockInfo(uintptr_t device, int clock, unsigned *megahertz)
{
    constexpr int MEMORY_CLOCK = 2;

    return reply_number(device, megahertz, clock == MEMORY_CLOCK ? 2619 : 1980);
}
ALIAS(nvmlDeviceGetClockInfo, nvmlDeviceGetMaxClockInfo)

int nvmlDeviceGetGpuFabricInfoV(uintptr_t device, void *info)
{
    /* A card that is in no fabric says so with zeros after the version, whose low bits are the
     * size. */
    int status = look_up(device, info, &(struct card_facts){});
    unsigned size = status ? 0 : *(unsigned *)info & 0xffffff;

    if (status || size < sizeof size || size > 1024)
        return status ? status : VERSION_MISMATCH;
    memset((unsigned *)info + 1, 0, size - sizeof size);
    return 0;
}
