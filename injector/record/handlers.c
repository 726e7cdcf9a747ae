#include "record/handlers.h"

#include "record/entries.h"
#include "record/file.h"
#include "stack/python_frames.h"

constexpr int DESCRIPTOR_LIMIT = 1024;

struct seen_file {
    dev_t device;
    ino_t inode;
    off_t bytes;
};

/* The latest that a handler opened, as it was then. */
static thread_local struct seen_file opened;

/* By descriptor. Such a file was unfinished already, so a handler loses nothing by emptying it. */
static struct seen_file open_at_fault[DESCRIPTOR_LIMIT];
static atomic_bool has_listed_files;

static bool is_same_file(const struct seen_file *file, const struct stat *status)
{
    return file->device == status->st_dev && file->inode == status->st_ino;
}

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
    if (!has_listed_files || status->st_size == 0 || !python_is_handling_exception())
        return;
    for (int file = 0; file < DESCRIPTOR_LIMIT; file++)
        if (is_same_file(&open_at_fault[file], status))
            return;
    opened = (struct seen_file){status->st_dev, status->st_ino, status->st_size};
}

static void list_open_files(void)
{
    struct stat status;

    for (int file = 0; file < DESCRIPTOR_LIMIT; file++)
        if (fstat(file, &status) == 0)
            open_at_fault[file] = (struct seen_file){status.st_dev, status.st_ino, status.st_size};
}

/* A file that has been closed again is as the handler meant it to be. */
void handlers_note_failure(struct site_record *site)
{
    struct stat status;

    if (recording->faults && python_frames_key() && !atomic_exchange(&has_listed_files, true))
        list_open_files();
    if (opened.bytes == 0 || !python_is_handling_exception())
        return;
    for (int file = 0; file < DESCRIPTOR_LIMIT; file++)
        if (fstat(file, &status) == 0 && is_same_file(&opened, &status) &&
            status.st_size < opened.bytes)
            site->flags |= SITE_SPOILS_FILE;
    opened.bytes = 0;
}
