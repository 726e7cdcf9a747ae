/* Starting NVML, and finding and naming cards. */
#include "cuda/card.h"
#include "nvml.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int cuGetExportTable(const struct card_table **table, const void *id);

static const struct card_table *_Atomic cards;
static atomic_int users;

int nvmlInit_v2(void)
{
    const struct card_table *table;

    if (cuGetExportTable(&table, CARD_TABLE_ID) != 0)
        return DRIVER_NOT_LOADED;
    cards = table;
    users++;
    return 0;
}
ALIAS(nvmlInit, nvmlInit_v2)

int nvmlInitWithFlags(unsigned)
{
    return nvmlInit_v2();
}

int nvmlShutdown(void)
{
    for (int seen = users; seen > 0;)
        if (atomic_compare_exchange_weak(&users, &seen, seen - 1))
            return 0;
    return UNINITIALIZED;
}

const char *nvmlErrorString(int status)
{
    static const char *const texts[] = {"Success",
                                        [UNINITIALIZED] = "Uninitialized",
                                        [INVALID_ARGUMENT] = "Invalid Argument",
                                        [NOT_SUPPORTED] = "Not Supported",
                                        [NOT_FOUND] = "Not Found",
                                        [INSUFFICIENT_SIZE] = "Insufficient Size",
                                        [DRIVER_NOT_LOADED] = "Driver Not Loaded",
                                        [VERSION_MISMATCH] = "Argument Version Mismatch"};

    return status >= 0 && status <= VERSION_MISMATCH && texts[status] ? texts[status]
                                                                      : "Unknown Error";
}

int admit(const void *pointer)
{
    if (!users)
        return UNINITIALIZED;
    return pointer ? 0 : INVALID_ARGUMENT;
}

int look_up(uintptr_t device, const void *output, struct card_facts *facts)
{
    int status = admit(output);

    if (status || device - 1 >= cards->count())
        return status ? status : INVALID_ARGUMENT;
    *facts = cards->describe((int)device - 1);
    return 0;
}

static int reply_text(char *output, unsigned size, const char *text)
{
    int status = admit(output);

    return status || (unsigned)snprintf(output, size, "%s", text) < size ? status
                                                                         : INSUFFICIENT_SIZE;
}

int reply_number(uintptr_t device, unsigned *output, unsigned number)
{
    int status = look_up(device, output, &(struct card_facts){});

    if (!status)
        *output = number;
    return status;
}

int nvmlSystemGetDriverVersion(char *text, unsigned size)
{
    return reply_text(text, size, "580.65.06");
}

int nvmlSystemGetNVMLVersion(char *text, unsigned size)
{
    return reply_text(text, size, "13.580.65.06");
}

int nvmlSystemGetCudaDriverVersion(int *version)
{
    if (version)
        *version = CARD_DRIVER_VERSION;
    return version ? 0 : INVALID_ARGUMENT;
}
ALIAS(nvmlSystemGetCudaDriverVersion_v2, nvmlSystemGetCudaDriverVersion)

int nvmlDeviceGetCount(unsigned *count)
{
    int status = admit(count);

    if (!status)
        *count = cards->count();
    return status;
}
ALIAS(nvmlDeviceGetCount_v2, nvmlDeviceGetCount)

int nvmlDeviceGetHandleByIndex(unsigned index, uintptr_t *device)
{
    int status = look_up(index + 1UL, device, &(struct card_facts){});

    if (!status)
        *device = index + 1;
    return status;
}
ALIAS(nvmlDeviceGetHandleByIndex_v2, nvmlDeviceGetHandleByIndex)

int nvmlDeviceGetHandleByUUID(const char *uuid, uintptr_t *device)
{
    int status = admit(uuid);

    for (unsigned card = 0; !status && card < cards->count(); card++) {
        struct card_facts facts = cards->describe((int)card);

        if (strcasecmp(facts.uuid, uuid) == 0)
            return nvmlDeviceGetHandleByIndex(card, device);
    }
    return status ? status : NOT_FOUND;
}

int nvmlDeviceGetHandleByPciBusId(const char *bus, uintptr_t *device)
{
    int status = admit(bus);

    if (status || (unsigned)card_on_bus(bus) >= cards->count())
        return status ? status : NOT_FOUND;
    return nvmlDeviceGetHandleByIndex(card_on_bus(bus), device);
}
ALIAS(nvmlDeviceGetHandleByPciBusId_v2, nvmlDeviceGetHandleByPciBusId)

int nvmlDeviceGetName(uintptr_t device, char *text, unsigned size)
{
    struct card_facts facts;
    int status = look_up(device, text, &facts);

    return status ? status : reply_text(text, size, CARD_NAME);
}

int nvmlDeviceGetUUID(uintptr_t device, char *text, unsigned size)
{
    struct card_facts facts;
    int status = look_up(device, text, &facts);

    return status ? status : reply_text(text, size, facts.uuid);
}

struct pci_info {
    char short_id[16];
    unsigned domain, bus, device, model, subsystem;
    char id[32];
};

int nvmlDeviceGetPciInfo_v3(uintptr_t device, struct pci_info *info)
{
    struct card_facts facts;
    int status = look_up(device, info, &facts);

    if (status)
        return status;
    *info = (struct pci_info){
        .bus = CARD_FIRST_BUS + device - 1, .model = 0x233010de, .subsystem = 0x16c110de};
    snprintf(info->short_id, sizeof info->short_id, "0000:%02X:00.0", info->bus & 0xff);
    snprintf(info->id, sizeof info->id, "00000000:%02X:00.0", info->bus);
    return 0;
}

int nvmlDeviceGetCudaComputeCapability(uintptr_t device, unsigned *major, unsigned *minor)
{
    int status = reply_number(device, major, CARD_ARCHITECTURE / 10);

    return status ? status : reply_number(device, minor, CARD_ARCHITECTURE % 10);
}
