#include "state/bytes.h"

#include "state/adoption.h"
#include "state/blocks.h"

#include <string.h>

/* The start of a range that lies within one block, or in the host's memory. */
struct piece {
    struct storage *storage; /* NULL for the host's memory */
    uint64_t offset;         /* in the storage, or else the address */
    uint64_t size;
};

static struct piece first_piece(uint64_t address, uint64_t size)
{
    const struct block *block = block_find(address);
    uint64_t offset;

    if (!block || !block->storage)
        return (struct piece){.offset = address, .size = size};
    offset = address - block->address;
    if (size > block->size - offset)
        size = block->size - offset;
    return (struct piece){block->storage, offset, size};
}

/* Cuts the piece where its marks change, and returns its cause. */
static const struct cause *cut_at_mark(struct piece *piece)
{
    if (!piece->storage || !piece->storage->marks.count)
        return nullptr;

    struct mark mark = marks_find(&piece->storage->marks, piece->offset);

    piece->size = least(piece->size, mark.end - piece->offset);
    return mark.cause;
}

static void set_cause(struct piece piece, const struct cause *cause)
{
    if (piece.storage)
        storage_mark(piece.storage, (struct mark){piece.offset, piece.offset + piece.size, cause});
}

static bool is_blank(struct piece piece)
{
    return piece.storage && !piece.storage->bytes;
}

static unsigned char *contents(struct piece piece)
{
    if (piece.storage)
        return storage_bytes(piece.storage) + piece.offset;
    return (unsigned char *)(uintptr_t)piece.offset;
}

static void clear(struct piece piece)
{
    if (piece.storage)
        storage_clear(piece.storage, piece.offset, piece.size);
    else
        memset(contents(piece), 0, piece.size);
}

void bytes_move(uint64_t to, uint64_t from, uint64_t size)
{
    for (uint64_t done = 0; done < size;) {
        struct piece source = first_piece(from + done, size - done);
        const struct cause *cause = cut_at_mark(&source);
        struct piece target = first_piece(to + done, source.size);

        if (source.storage && !target.storage)
            adoption_miss();
        if (cause && !target.storage)
            uncomputed_announce_read(cause);
        set_cause(target, cause);
        if (cause || is_blank(source))
            clear(target);
        else
            memmove(contents(target), contents(source), target.size);
        done += target.size;
    }
}

static void repeat(unsigned char *bytes, uint64_t size, uint64_t pattern, unsigned element_size)
{
    memcpy(bytes, &pattern, element_size < size ? element_size : size);
    for (uint64_t done = element_size; done < size; done *= 2)
        memcpy(bytes + done, bytes, done < size - done ? done : size - done);
}

void bytes_fill(uint64_t address, uint64_t size, uint64_t pattern, unsigned element_size)
{
    if (element_size < sizeof pattern)
        pattern &= (1ULL << 8 * element_size) - 1;
    for (uint64_t done = 0; done < size;) {
        struct piece piece = first_piece(address + done, size - done);

        set_cause(piece, nullptr);
        if (!pattern)
            clear(piece);
        else if (element_size == 1)
            memset(contents(piece), (int)pattern, piece.size);
        else
            repeat(contents(piece), piece.size, pattern, element_size);
        done += piece.size;
    }
}

void bytes_mark(uint64_t address, uint64_t size, const struct cause *cause)
{
    for (uint64_t done = 0; done < size;) {
        struct piece piece = first_piece(address + done, size - done);

        if (!piece.storage)
            uncomputed_announce_left(cause);
        set_cause(piece, cause);
        done += piece.size;
    }
}

const struct cause *bytes_cause(uint64_t address, uint64_t size)
{
    for (uint64_t done = 0; done < size;) {
        struct piece piece = first_piece(address + done, size - done);
        const struct cause *cause = cut_at_mark(&piece);

        if (cause)
            return cause;
        done += piece.size;
    }
    return nullptr;
}

bool bytes_are_blank(uint64_t address, uint64_t size)
{
    for (uint64_t done = 0; done < size;) {
        struct piece piece = first_piece(address + done, size - done);
        const struct cause *cause = cut_at_mark(&piece);

        if (cause)
            uncomputed_announce_read(cause);
        else if (!is_blank(piece))
            return false;
        done += piece.size;
    }
    return true;
}
