/* An ELF module, either loaded or still in its file. Every read is checked against its bounds. */
#pragma once

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

struct image {
    const Elf64_Phdr *segments;
    size_t segment_count;
    bool is_loaded;
    uintptr_t base;      /* of a loaded module */
    const uint8_t *file; /* NULL until it is mapped */
    size_t file_size;
};

/* Reads the module in `bytes`, which must outlive the image. False if it is no 64-bit ELF file. */
bool image_read(struct image *image, const void *bytes, size_t size);

/* The same for the file at `path`. On success release it with image_close(). */
bool image_open(struct image *image, const char *path);

/* Gives a loaded module its file too, unless `path` now holds something else. */
bool image_attach_file(struct image *image, const char *path);

void image_close(struct image *image);

/* The `size` bytes at link-time `address`, or NULL if they are not all there. */
const void *image_at(const struct image *image, uint64_t address, uint64_t size);

/* The `size` bytes at `offset` in the file, or NULL. */
const void *image_file_at(const struct image *image, uint64_t offset, uint64_t size);

/* The first segment of `type`, or NULL. */
const Elf64_Phdr *image_segment(const struct image *image, uint32_t type);

/* The loadable segment that holds `address`, or NULL. */
const Elf64_Phdr *image_segment_at(const struct image *image, uint64_t address);
