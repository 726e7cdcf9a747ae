#include "record/file.h"

#include "base/process.h"
#include "hash.h"
#include "python_code.h"
#include "stack/unwind.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr int GROWTH_BYTES = 16 * 1024;

struct recording_header *_Atomic recording;
thread_local bool recording_is_growing;

static char file_path[PATH_MAX];
static _Atomic uint64_t file_bytes;
static _Atomic uint64_t module_keys[MODULE_LIMIT]; /* a module's number is its index, plus 1 */

static const struct module_record *_Atomic modules[MODULE_LIMIT]; /* in the order of their use */
static _Atomic unsigned module_count;

/* The file is opened anew each time, as the program may close any descriptor. Its blocks are
 * allocated, so that a full disk cannot turn a later write into SIGBUS. */
static bool file_cover(uint64_t bytes)
{
    uint64_t covered = file_bytes;

    if (bytes <= covered)
        return true;

    int saved_errno = errno;
    uint64_t wanted = (bytes / GROWTH_BYTES + 1) * GROWTH_BYTES;

    recording_is_growing = true;

    int file = open(file_path, O_RDWR | O_CLOEXEC);
    bool grown = file >= 0 && posix_fallocate(file, covered, wanted - covered) == 0;

    if (file >= 0)
        close(file);
    recording_is_growing = false;
    while (grown && covered < wanted)
        atomic_compare_exchange_weak(&file_bytes, &covered, wanted);
    errno = saved_errno;
    return grown;
}

/* Returns the mapping of a new file, with room for the header; or NULL, with errno set. */
static struct recording_header *file_create(const char *folder)
{
    snprintf(file_path, sizeof file_path, "%s/%d.XXXXXX", folder, (int)getpid());
    file_bytes = 0;

    int file = mkostemp(file_path, O_CLOEXEC);

    if (file < 0)
        return nullptr;

    void *header =
        mmap(nullptr, RECORDING_LIMIT_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    close(file);
    errno = ENOSPC;
    return header != MAP_FAILED && file_cover(sizeof *recording) ? header : nullptr;
}

bool recording_open(const char *folder, struct error *err)
{
    struct recording_header *header = file_create(folder);

    if (!header)
        return error_set(err, "cannot start a recording in %s: %s", folder, strerror(errno));
    if (atomic_exchange(&module_count, 0))
        memset(module_keys, 0, sizeof module_keys);
    header->used_bytes = sizeof *header;
    header->pid = getpid();
    header->rank = process_settings.rank;
    header->magic = RECORDING_MAGIC;
    recording = header;
    return true;
}

bool recording_reopen(const char *folder)
{
    struct recording_header *header = file_create(folder);

    if (!header || mprotect(recording, RECORDING_LIMIT_BYTES, PROT_READ) != 0)
        return false;
    memcpy(header, recording, sizeof *header);
    header->used_bytes = sizeof *header;
    recording = header;
    for (unsigned index = 0; index < module_count; index++)
        if (modules[index])
            recording_copy(&modules[index]->record);
    return true;
}

void *recording_copy(const struct record *record)
{
    struct record *copy = recording_reserve(record->bytes);

    if (copy) {
        memcpy(copy + 1, record + 1, record->bytes - sizeof *record);
        recording_commit(copy, record->type);
    }
    return copy;
}

void recording_detach(void)
{
    struct recording_header *header = atomic_exchange(&recording, nullptr);

    /* The fork may have happened inside a hook's call, so the addresses stay valid. */
    if (header)
        (void)!mmap(header, RECORDING_LIMIT_BYTES, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
}

void *recording_reserve(size_t bytes)
{
    struct recording_header *header = recording;
    uint64_t start = header->used_bytes;

    bytes = (bytes + 7) / 8 * 8;
    do {
        if (start + bytes > RECORDING_LIMIT_BYTES || !file_cover(start + bytes)) {
            header->incomplete = true;
            return nullptr;
        }
    } while (!atomic_compare_exchange_weak(&header->used_bytes, &start, start + bytes));

    struct record *record = (struct record *)((char *)header + start);

    record->bytes = bytes;
    return record;
}

void recording_commit(struct record *record, enum record_type type)
{
    atomic_store_explicit(&record->type, type, memory_order_release);
}

static void module_add(unsigned number, const char *path)
{
    char folder[512] = "";

    /* A library may have been opened by a path that is relative. */
    if (*path != '/' && !python_name_parse(path, &(struct python_name){}) &&
        !getcwd(folder, sizeof folder))
        *folder = '\0';

    struct module_record *module =
        recording_reserve(sizeof *module + strlen(folder) + strlen(path) + sizeof "/");

    if (!module)
        return;
    module->number = number;
    stpcpy(stpcpy(stpcpy(module->path, folder), *folder ? "/" : ""), path);
    recording_commit(&module->record, RECORD_MODULE);
    modules[module_count++] = module;
}

static unsigned module_number(const struct code_place *place)
{
    uint64_t key = hash_text(place->bias, basename(place->path)) | 1;

    for (unsigned probe = 0; probe < MODULE_LIMIT; probe++) {
        unsigned index = ((key >> 1) + probe) % MODULE_LIMIT;
        uint64_t found = 0;

        if (atomic_compare_exchange_strong(&module_keys[index], &found, key))
            module_add(index + 1, place->path);
        else if (found != key)
            continue;
        return index + 1;
    }
    recording->incomplete = true;
    return 0;
}

struct recorded_frame recording_frame(uintptr_t address)
{
    struct code_place place = code_place_of(address);

    return (struct recorded_frame){.offset = place.offset,
                                   .module = *place.path ? module_number(&place) : 0};
}
