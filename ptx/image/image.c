#include "image/image.h"

#include "base/arena.h"
#include "base/error.h"
#include "image/cubin.h"

#include <elf.h>
#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

static const char WRAPPER_MAGIC[] = "\xb1\x43\x62\x46";
static const char FAT_MAGIC[] = "\x50\xed\x55\xba";

struct wrapper {
    uint32_t magic, version;
    const void *fat;
    const void *const *parts; /* what separate compilation linked, up to a NULL */
};

constexpr int WRAPPER_OF_LINKED = 2;

struct fat_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct entry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t padded_size;
    uint32_t compressed_size, unused[2], architecture;
    uint64_t name, flags, reserved, plain_size;
};

enum { ENTRY_PTX = 1, ENTRY_CUBIN = 2 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000 };

struct choice {
    struct entry entry;
    const char *payload; /* NULL until one is chosen */
};

static bool starts_with(const void *bytes, size_t size, const char *magic)
{
    return size >= strlen(magic) && strncmp(bytes, magic, strlen(magic)) == 0;
}

static bool add_text(struct image *image, const char *text, size_t size, struct ptx_error *err)
{
    struct ptx_bytes *all = &image->text;

    size = strnlen(text, size < IMAGE_MAX_BYTES ? size : IMAGE_MAX_BYTES);
    if (all->size + size >= IMAGE_MAX_BYTES)
        return error_fill(err, PTX_BAD_TEXT, "the PTX is larger than 1 GiB");
    if (!memmem(text, size, ".version", strlen(".version")))
        return error_fill(err, PTX_BAD_IMAGE, "it is no fat binary, cubin or PTX text");
    all->bytes = memory_resize(all->bytes, all->size + size + 2);
    memcpy(mempcpy((char *)all->bytes + all->size, text, size), "\n", 2);
    all->size += size + 1;
    return true;
}

static bool add_cubin(struct image *image, const void *bytes, size_t size, struct ptx_error *err)
{
    struct cubin cubin;

    if (!cubin_open(&cubin, bytes, size, err))
        return false;

    struct slice text = cubin_carried_text(&cubin);

    if (!image->cubin.bytes) {
        image->cubin.bytes = memcpy(memory_resize(nullptr, cubin.size), bytes, cubin.size);
        image->cubin.size = cubin.size;
    }
    return !text.length || add_text(image, text.start, text.length, err);
}

static bool decompress(const struct choice *choice, char *plain)
{
    const struct entry *entry = &choice->entry;

    if (entry->flags & FLAG_ZSTD)
        return ZSTD_decompress(plain, entry->plain_size, choice->payload, entry->compressed_size) ==
               entry->plain_size;
    return LZ4_decompress_safe(choice->payload, plain, (int)entry->compressed_size,
                               (int)entry->plain_size) == (int)entry->plain_size;
}

static bool add_entry(struct image *image, const struct choice *choice, struct ptx_error *err)
{
    const struct entry *entry = &choice->entry;
    bool is_text = entry->kind == ENTRY_PTX;

    if (!(entry->flags & (FLAG_LZ4 | FLAG_ZSTD)))
        return is_text ? add_text(image, choice->payload, entry->padded_size, err)
                       : add_cubin(image, choice->payload, entry->padded_size, err);
    if (entry->plain_size > IMAGE_MAX_BYTES)
        return error_fill(err, PTX_BAD_IMAGE, "the fat binary's code is larger than 1 GiB");

    char *plain = memory_resize(nullptr, entry->plain_size);
    bool is_added;

    if (entry->compressed_size > entry->padded_size || !decompress(choice, plain))
        is_added = error_fill(err, PTX_BAD_IMAGE, "the fat binary's code cannot be decompressed");
    else
        is_added = is_text ? add_text(image, plain, entry->plain_size, err)
                           : add_cubin(image, plain, entry->plain_size, err);
    free(plain);
    return is_added;
}

/* The newest that the card could run, or else the oldest. */
static bool is_better(uint32_t candidate, uint32_t best, unsigned card)
{
    if (candidate <= card)
        return best > card || candidate > best;
    return candidate < best;
}

/* Fills `choices` by kind of entry. */
static bool choose(struct choice choices[], const char *fat, size_t size, unsigned architecture,
                   struct ptx_error *err)
{
    struct fat_header header;
    struct entry entry;

    if (size < sizeof header || !starts_with(fat, size, FAT_MAGIC))
        return error_fill(err, PTX_BAD_IMAGE, "the fat binary has no header");
    memcpy(&header, fat, sizeof header);
    if (header.header_size > size || header.size > size - header.header_size)
        return error_fill(err, PTX_BAD_IMAGE, "the fat binary is cut short");
    fat += header.header_size;
    for (uint64_t left = header.size; left >= sizeof entry;) {
        memcpy(&entry, fat, sizeof entry);
        if (entry.header_size < sizeof entry || entry.header_size > left ||
            entry.padded_size > left - entry.header_size || entry.padded_size > IMAGE_MAX_BYTES)
            return error_fill(err, PTX_BAD_IMAGE, "an entry of the fat binary has a wrong size");

        struct choice *best = &choices[entry.kind <= ENTRY_CUBIN ? entry.kind : 0];

        if (!best->payload || is_better(entry.architecture, best->entry.architecture, architecture))
            *best = (struct choice){entry, fat + entry.header_size};
        fat += entry.header_size + entry.padded_size;
        left -= entry.header_size + entry.padded_size;
    }
    return true;
}

static bool add_fat(struct image *image, const char *fat, size_t size, unsigned architecture,
                    struct ptx_error *err)
{
    struct choice choices[ENTRY_CUBIN + 1] = {};

    if (!choose(choices, fat, size, architecture, err))
        return false;
    if (choices[ENTRY_PTX].payload)
        return add_entry(image, &choices[ENTRY_PTX], err);
    return !choices[ENTRY_CUBIN].payload || add_entry(image, &choices[ENTRY_CUBIN], err);
}

static bool add_wrapped(struct image *image, const struct wrapper *wrapper, unsigned architecture,
                        struct ptx_error *err)
{
    const void *const *part = wrapper->version == WRAPPER_OF_LINKED ? wrapper->parts : nullptr;

    if (!add_fat(image, wrapper->fat, PTX_SIZE_UNKNOWN, architecture, err))
        return false;
    /* The linker's own output is only machine code. */
    for (; part && *part; part++)
        if (!add_fat(image, *part, PTX_SIZE_UNKNOWN, architecture, err))
            return false;
    return true;
}

bool image_add(struct image *image, const void *bytes, size_t size, unsigned architecture,
               struct ptx_error *err)
{
    /* A wrapper holds pointers, so a file or a buffer with a size cannot be one. */
    if (size == PTX_SIZE_UNKNOWN && starts_with(bytes, size, WRAPPER_MAGIC))
        return add_wrapped(image, bytes, architecture, err);
    if (starts_with(bytes, size, FAT_MAGIC))
        return add_fat(image, bytes, size, architecture, err);
    if (starts_with(bytes, size, ELFMAG))
        return add_cubin(image, bytes, size, err);
    return add_text(image, bytes, size, err);
}

void image_free(struct image *image)
{
    free(image->text.bytes);
    free(image->cubin.bytes);
    *image = (struct image){};
}

bool image_join(struct ptx_bytes *joined, const void *bytes, size_t size, unsigned architecture,
                struct ptx_error *err)
{
    struct image image = {};
    struct cubin cubin;
    bool is_joined =
        (!joined->bytes || image_add(&image, joined->bytes, joined->size, architecture, err)) &&
        image_add(&image, bytes, size, architecture, err);

    if (is_joined && image.cubin.bytes) {
        is_joined = cubin_open(&cubin, image.cubin.bytes, image.cubin.size, err);
        if (is_joined) {
            free(joined->bytes);
            *joined = cubin_carrying(&cubin, (struct slice){image.text.bytes, image.text.size});
        }
    } else if (is_joined && image.text.bytes) {
        free(joined->bytes);
        *joined = (struct ptx_bytes){image.text.bytes, image.text.size + 1};
        image.text.bytes = nullptr;
    }
    image_free(&image);
    return is_joined;
}
