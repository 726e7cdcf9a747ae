#include "record/handlers.h"

#include "record/entries.h"
#include "record/file.h"
#include "stack/python_frames.h"

constexpr int DESCRIPTOR_LIMIT = 1024;

/* The latest that a handler opened, as it was then. */
static thread_local struct {
    dev_t device;
    ino_t inode;
    off_t bytes;
} opened;

void handlers_note_call(struct site_record *site)
{
    if (!python_is_handling_exception() || (site->flags & SITE_IN_HANDLER))
        return;
    site->flags |= SITE_IN_HANDLER;
    if (catalog_functions[site->function].traits & TRAIT_ALLOC &&
        !recording->has_retry_in_handler) {
        recording->has_retry_in_handler = true;
        entries_note_held_in_handler();
    }
}

void handlers_note_file(const struct stat *status)
{
    if (recording && recording->faults && status->st_size > 0 && python_is_handling_exception())
        opened = (typeof(opened)){status->st_dev, status->st_ino, status->st_size};
}

/* A file that has been closed again is as the handler meant it to be. */
void handlers_note_failure(struct site_record *site)
{
    struct stat status;

    if (opened.bytes == 0 || !python_is_handling_exception())
        return;
    for (int file = 0; file < DESCRIPTOR_LIMIT; file++)
        if (fstat(file, &status) == 0 && status.st_dev == opened.device &&
            status.st_ino == opened.inode && status.st_size < opened.bytes)
            site->flags |= SITE_SPOILS_FILE;
    opened.bytes = 0;
}
