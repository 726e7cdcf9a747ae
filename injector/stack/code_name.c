#include "stack/code_name.h"

#include "hash.h"
#include "stack/python_function.h"
#include "stack/site.h"
#include "stack/source_name.h"
#include "stack/unwind.h"
#include "symbol_table.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int BUCKET_COUNT = 4096;

struct named {
    struct named *next;
    uintptr_t address;
    char name[];
};

static struct named *_Atomic buckets[BUCKET_COUNT];

static const char *find_symbol(const struct image *image, uint64_t offset)
{
    struct symbol_table full = symbol_table_full(image), dynamic = symbol_table_dynamic(image);
    const char *name = symbol_table_function_at(&full, offset);

    return name ? name : symbol_table_function_at(&dynamic, offset);
}

static struct named *look_up(uintptr_t address)
{
    /* After a call that never returns, the return address is already in the next function. */
    struct code_place place = code_place_of(address - 1);
    struct image image;
    bool is_open = image_open(&image, place.path);
    const char *name = is_open ? find_symbol(&image, place.offset) : nullptr;
    size_t length = name ? strlen(name) : 0;
    struct named *named = calloc(1, sizeof *named + length + 1);

    if (named && name)
        memcpy(named->name, name, length + 1);
    if (is_open)
        image_close(&image);
    return named;
}

const char *code_name_of_return(uintptr_t address)
{
    struct named *_Atomic *bucket = &buckets[hash_step(0, address) % BUCKET_COUNT];

    for (const struct named *named = *bucket; named; named = named->next)
        if (named->address == address)
            return named->name;

    struct named *named = look_up(address);

    if (!named)
        return "";
    named->address = address;
    named->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &named->next, named))
        continue;
    return named->name;
}

static void describe(uintptr_t address, char *text, size_t size)
{
    struct code_place place = code_place_of(address - 1);
    char name[SOURCE_NAME_BYTES];

    source_name_of(code_name_of_return(address), name);
    snprintf(text, size, "%s (%s+%#" PRIxPTR ")", name[0] ? name : "an unnamed function",
             basename(place.path), place.offset);
}

/* Describes the innermost frame that is the user's, if that is a Python frame. */
static bool describe_python(const struct site *site, char *text, size_t size)
{
    const uintptr_t *frames;
    size_t count = site_shown_frames(site, &frames);

    for (size_t index = 0; index < count; index++) {
        const struct python_function *python = python_function_at(frames[index]);

        if (python && python->is_own) {
            snprintf(text, size, "%s (%s:%u)", python->name, basename(python->file),
                     python_line_at(frames[index]));
            return true;
        }
        if (!python && python_path_is_own(code_place_of(frames[index]).path))
            break;
    }
    return false;
}

void code_name_describe_caller(const struct site *site, char *text, size_t size)
{
    if (describe_python(site, text, size))
        return;
    const uintptr_t *frames;
    size_t count = site_frames(site, &frames), index = 0;
    char name[SOURCE_NAME_BYTES];

    for (; index + 1 < count; index++) {
        source_name_of(code_name_of_return(frames[index]), name);
        if (!catalog_find_symbol(name, CUDA_13) && strncmp(name, "__cuda", 6) != 0)
            break;
    }
    describe(count > 0 ? frames[index] : 0, text, size);
}
