#include "state/devices.h"

#include "simulator.h"
#include "state/adoption.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int installed_count, visible_count;
static int visible[SIMULATOR_MAX_DEVICES];

void devices_start(unsigned count)
{
    installed_count = count < SIMULATOR_MAX_DEVICES ? (int)count : SIMULATOR_MAX_DEVICES;
}

int devices_installed(void)
{
    return installed_count;
}

void device_uuid(int installed, unsigned char uuid[DEVICE_UUID_BYTES])
{
    /* First, because the start of a UUID may stand for all of it. */
    uuid[0] = installed;
    memcpy(uuid + 1, "gpufault-device",
           DEVICE_UUID_BYTES - 1); /* NOLINT(bugprone-not-null-terminated-result) */
}

void device_uuid_text(int installed, char text[DEVICE_UUID_TEXT_BYTES])
{
    unsigned char uuid[DEVICE_UUID_BYTES];

    device_uuid(installed, uuid);
    text = stpcpy(text, "GPU");
    for (int index = 0; index < DEVICE_UUID_BYTES; index++)
        text += sprintf(
            text, index == 0 || (index >= 4 && index <= 10 && index % 2 == 0) ? "-%02x" : "%02x",
            uuid[index]);
}

static int place_of(int installed)
{
    for (int device = 0; device < visible_count; device++)
        if (visible[device] == installed)
            return device;
    return -1;
}

/* An index or the start of a UUID. -1 if it names no device. */
static int named_by(const char *item)
{
    size_t length = strcspn(item, ",");
    char uuid[DEVICE_UUID_TEXT_BYTES];
    char *end;
    long index = strtol(item, &end, 10);

    if (end > item)
        return index >= 0 && index < installed_count ? (int)index : -1;
    for (int installed = 0; length > strlen("GPU-") && installed < installed_count; installed++) {
        device_uuid_text(installed, uuid);
        if (strncmp(item, uuid, length) == 0)
            return installed;
    }
    return -1;
}

/* The list counts up to its first item that names no further device. */
static void choose_visible(void)
{
    /* The count that an adoption starts with is the one that the program sees already. */
    const char *item = adoption_has_begun() ? nullptr : getenv("CUDA_VISIBLE_DEVICES");

    for (; !item && visible_count < installed_count; visible_count++)
        visible[visible_count] = visible_count;
    while (item && named_by(item) >= 0 && place_of(named_by(item)) < 0) {
        visible[visible_count++] = named_by(item);
        item = strchr(item, ',');
        item = item ? item + 1 : nullptr;
    }
}

int devices_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, choose_visible);
    return visible_count;
}

bool device_exists(int device)
{
    return device >= 0 && device < devices_count();
}

int device_installed_as(int device)
{
    return device_exists(device) ? visible[device] : -1;
}

int device_visible_as(int installed)
{
    return place_of(installed);
}
