#include "function_index.h"

/* Version 1, with the pointer encodings that every linker writes. */
static const uint32_t usual_header = 0x3b031b01;

struct function_index function_index_read(const struct image *image)
{
    const Elf64_Phdr *segment = image_segment(image, PT_GNU_EH_FRAME);
    const uint32_t *header = segment ? image_at(image, segment->p_vaddr, 12) : nullptr;

    if (!header || (uintptr_t)header % sizeof *header || header[0] != usual_header)
        return (struct function_index){};

    const int32_t *pairs = image_at(image, segment->p_vaddr + 12, header[2] * 8ULL);

    return (struct function_index){pairs, pairs ? header[2] : 0, segment->p_vaddr};
}

struct function_index function_index_loaded(const uint32_t *header)
{
    if (!header || header[0] != usual_header)
        return (struct function_index){};
    return (struct function_index){(const int32_t *)header + 3, header[2], (uintptr_t)header};
}

size_t function_index_find(const struct function_index *index, uint64_t address)
{
    size_t low = 0, high = index->count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        if (function_index_start(index, middle) <= address)
            low = middle;
        else
            high = middle;
    }
    return low;
}
