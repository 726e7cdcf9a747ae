/* Questions about the card. */
#include "cuda/card.h"

#include "state/context.h"
#include "state/storage.h"

#include <stdio.h>

static const int attributes[VALUE_CU_DEVICE_ATTRIBUTE_MAX] = {
#define ATTRIBUTE(name, value) [VALUE_CU_DEVICE_ATTRIBUTE_##name] = (value),
#define PROPERTY(name, value, member, element) ATTRIBUTE(name, value)
#include "card.def"
#undef ATTRIBUTE
#undef PROPERTY
};

/* NOLINTBEGIN(bugprone-branch-clone): many members are in one place in both versions. */
static const struct property {
    int value;
    int16_t offset_in_12, offset_in_13; /* negative where the version lacks it */
    int16_t element;
} properties[] = {
#define ATTRIBUTE(name, value)
#define PROPERTY(name, value, member, element)                                                     \
    {value, OFFSET_cudaDeviceProp_##member(CUDA_12), OFFSET_cudaDeviceProp_##member(CUDA_13),      \
     element},
#include "card.def"
#undef ATTRIBUTE
#undef PROPERTY
};

constexpr int UUID_OFFSET = OFFSET_cudaDeviceProp_uuid(CUDA_13);
constexpr int MEMORY_OFFSET = OFFSET_cudaDeviceProp_totalGlobalMem(CUDA_13);
/* NOLINTEND(bugprone-branch-clone) */

/* Stores `value` through the first argument, if the last is a device. */
static int reply_about_device(struct request *request, uint64_t value)
{
    if (!device_exists(argument_int(request, argument_count(request) - 1)))
        return INVALID_DEVICE;
    return reply(request, 0, value);
}

int model_device_count(struct request *request)
{
    return reply(request, 0, devices_count());
}

int model_driver_version(struct request *request)
{
    return reply(request, 0, CARD_DRIVER_VERSION);
}

int model_device_by_ordinal(struct request *request)
{
    return reply_about_device(request, argument(request, 1));
}

int model_device_choice(struct request *request)
{
    return argument(request, 1) ? reply(request, 0, 0) : INVALID_VALUE;
}

int model_device_memory(struct request *request)
{
    return reply_about_device(request, STORAGE_DEVICE_BYTES);
}

int model_device_attribute(struct request *request)
{
    uint64_t attribute = argument(request, 1);

    if (!attribute || attribute >= VALUE_CU_DEVICE_ATTRIBUTE_MAX)
        return INVALID_VALUE;
    if (attribute == VALUE_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)
        return reply_about_device(request,
                                  CARD_FIRST_BUS + device_installed_as(argument_int(request, 2)));
    return reply_about_device(request, attributes[attribute]);
}

int model_device_capability(struct request *request)
{
    int status = reply_about_device(request, CARD_ARCHITECTURE / 10);

    return status ? status : reply(request, 1, CARD_ARCHITECTURE % 10);
}

int model_device_properties(struct request *request)
{
    const uint64_t total = STORAGE_DEVICE_BYTES;
    enum cuda_version version = request_version(request);
    char *bytes = argument_pointer(request, 0);
    int device = argument_int(request, 1);
    int bus = CARD_FIRST_BUS + device_installed_as(device);

    if (!bytes)
        return INVALID_VALUE;
    if (!device_exists(device))
        return INVALID_DEVICE;
    memset(bytes, 0, SIZE_cudaDeviceProp(version));
    memcpy(bytes, CARD_NAME, sizeof CARD_NAME);
    device_uuid(device_installed_as(device), (unsigned char *)bytes + UUID_OFFSET);
    memcpy(bytes + MEMORY_OFFSET, &total, sizeof total);
    memcpy(bytes + OFFSET_cudaDeviceProp_pciBusID(version), &bus, sizeof bus);
    for (size_t index = 0; index < sizeof properties / sizeof *properties; index++) {
        const struct property *each = &properties[index];
        int offset = version == CUDA_12 ? each->offset_in_12 : each->offset_in_13;

        /* A size_t member has the value in its low half. */
        if (offset >= 0)
            memcpy(bytes + offset + each->element * sizeof(int), &each->value, sizeof(int));
    }
    return 0;
}

int model_device_uuid(struct request *request)
{
    int status = reply_about_device(request, 0);

    if (!status)
        device_uuid(device_installed_as(argument_int(request, 1)), argument_pointer(request, 0));
    return status;
}

int model_device_text(struct request *request)
{
    char *text = argument_pointer(request, 0);
    int size = argument_int(request, 1);
    int device = argument_int(request, 2);

    if (!text || size <= 0)
        return INVALID_VALUE;
    if (!device_exists(device))
        return INVALID_DEVICE;
    if (request_function(request) == FN_cuDeviceGetName)
        snprintf(text, size, "%s", CARD_NAME);
    else
        snprintf(text, size, "0000:%02X:00.0", CARD_FIRST_BUS + device_installed_as(device));
    return 0;
}

int model_device_by_bus(struct request *request)
{
    const char *text = argument_pointer(request, 1);
    int device = device_visible_as(card_on_bus(text ? text : ""));

    if (!text || !strchr(text, ':'))
        return INVALID_VALUE;
    return device_exists(device) ? reply(request, 0, device) : INVALID_DEVICE;
}

int model_peer_capability(struct request *request)
{
    int device = argument_int(request, 1);

    if (!device_exists(device))
        return INVALID_DEVICE;
    return reply_about_device(request, device != argument_int(request, 2));
}

int model_peer_attribute(struct request *request)
{
    int device = argument_int(request, 2);

    if (!device_exists(device) || device == argument_int(request, 3))
        return INVALID_DEVICE;
    return reply_about_device(request, argument(request, 1) != VALUE_cudaDevP2PAttrPerformanceRank);
}

int model_priority_range(struct request *request)
{
    reply_if_asked(request, 0, 0);
    reply_if_asked(request, 1, CARD_GREATEST_PRIORITY);
    return 0;
}
