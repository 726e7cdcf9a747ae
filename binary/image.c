#include "image.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fits(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

const void *image_file_at(const struct image *image, uint64_t offset, uint64_t size)
{
    return image->file && fits(offset, size, image->file_size) ? image->file + offset : nullptr;
}

bool image_read(struct image *image, const void *bytes, size_t size)
{
    *image = (struct image){.file = bytes, .file_size = size};

    const Elf64_Ehdr *header = image_file_at(image, 0, sizeof *header);

    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phoff % alignof(Elf64_Phdr))
        return false;
    image->segment_count = header->e_phnum;
    image->segments = image_file_at(image, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
    return image->segments != nullptr;
}

bool image_open(struct image *image, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    void *bytes = MAP_FAILED;
    struct stat status;

    if (file < 0)
        return false;
    if (fstat(file, &status) == 0)
        bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    if (image_read(image, bytes, status.st_size))
        return true;
    image_close(image);
    return false;
}

/* The notes hold the build id, where the linker wrote one. */
static bool is_same_build(const struct image *loaded, const struct image *stored)
{
    if (loaded->segment_count != stored->segment_count ||
        memcmp(loaded->segments, stored->segments, loaded->segment_count * sizeof(Elf64_Phdr)) != 0)
        return false;
    for (size_t index = 0; index < loaded->segment_count; index++) {
        const Elf64_Phdr *segment = &loaded->segments[index];
        const void *one = image_at(loaded, segment->p_vaddr, segment->p_filesz);
        const void *other = image_at(stored, segment->p_vaddr, segment->p_filesz);

        if (segment->p_type == PT_NOTE && one && other &&
            memcmp(one, other, segment->p_filesz) != 0)
            return false;
    }
    return true;
}

bool image_attach_file(struct image *image, const char *path)
{
    struct image stored;

    if (!image_open(&stored, path))
        return false;
    if (!is_same_build(image, &stored)) {
        image_close(&stored);
        return false;
    }
    image->file = stored.file;
    image->file_size = stored.file_size;
    return true;
}

void image_close(struct image *image)
{
    if (image->file)
        munmap((void *)image->file, image->file_size);
    image->file = nullptr;
}

const Elf64_Phdr *image_segment(const struct image *image, uint32_t type)
{
    for (size_t index = 0; index < image->segment_count; index++)
        if (image->segments[index].p_type == type)
            return &image->segments[index];
    return nullptr;
}

const Elf64_Phdr *image_segment_at(const struct image *image, uint64_t address)
{
    for (size_t index = 0; index < image->segment_count; index++) {
        const Elf64_Phdr *segment = &image->segments[index];

        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return nullptr;
}

const void *image_at(const struct image *image, uint64_t address, uint64_t size)
{
    const Elf64_Phdr *segment = image_segment_at(image, address);

    if (!segment || !fits(address - segment->p_vaddr, size, segment->p_filesz))
        return nullptr;
    if (image->is_loaded)
        return (const void *)(image->base + address);
    return image_file_at(image, segment->p_offset + (address - segment->p_vaddr), size);
}
