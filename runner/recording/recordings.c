#include "recording/recordings.h"

#include <fcntl.h>
#include <unistd.h>

static uint64_t total_key(int rank, uint64_t site)
{
    return (uint64_t)rank << SITE_ID_BITS ^ site;
}

const struct site_total *recordings_total(const struct recordings *recordings, int rank,
                                          uint64_t site)
{
    uint64_t key = total_key(rank, site);

    return g_hash_table_lookup(recordings->total_by_key, &key);
}

const struct recording *recordings_process(const struct recordings *recordings, int pid)
{
    for (unsigned index = 0; index < recordings->processes->len; index++) {
        const struct recording *process = recordings->processes->pdata[index];

        if (process->header->pid == pid)
            return process;
    }
    return nullptr;
}

/* A library's destructor that ends in a tail call returns to the C library, as a program's does. */
static bool is_made_by_vendor(const struct recording *process, const struct site_record *site)
{
    for (unsigned index = 0; index < site->depth; index++) {
        const char *module = recording_module(process, &site->frames[index]);

        if (!module_is_c_library(module))
            return index > 0 && catalog_library_of_file(basename(module)) != LIBRARY_COUNT;
    }
    return false;
}

static void total_add(struct recordings *recordings, const struct recording *process,
                      const struct site_record *site)
{
    int rank = process->header->rank;
    struct site_total *total = (struct site_total *)recordings_total(recordings, rank, site->id);

    if (!total) {
        total = g_new(struct site_total, 1);
        *total = (struct site_total){
            .key = total_key(rank, site->id), .rank = rank, .process = process, .site = site};
        g_ptr_array_add(recordings->totals, total);
        g_hash_table_insert(recordings->total_by_key, &total->key, total);
    }
    total->calls += site->counts.calls;
    total->released += site->counts.released;
    total->unreleased += site->counts.acquired - MIN(site->counts.released, site->counts.acquired);
    total->devices |= site->counts.devices;
    total->events |= site->events;
}

static int compare_processes(const void *left, const void *right)
{
    const struct recording_header *first = (*(struct recording *const *)left)->header;
    const struct recording_header *second = (*(struct recording *const *)right)->header;

    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return (first->pid > second->pid) - (first->pid < second->pid);
}

struct recordings *recordings_new(GPtrArray *processes)
{
    struct recordings *recordings = g_new0(struct recordings, 1);
    int previous_rank = -1;

    g_ptr_array_sort(processes, compare_processes);
    recordings->processes = processes;
    recordings->totals = g_ptr_array_new_with_free_func(g_free);
    recordings->total_by_key = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (unsigned index = 0; index < processes->len; index++) {
        const struct recording *process = processes->pdata[index];

        recordings->incomplete |= process->incomplete;
        recordings->read_uncomputed |= process->header->read_uncomputed;
        recordings->needed_calls += process->header->needed_calls;
        for (int kind = 0; kind < WORK_KIND_COUNT; kind++)
            recordings->work[kind] += process->header->work[kind];
        recordings->has_ranks |= previous_rank >= 0 && process->header->rank != previous_rank;
        previous_rank = process->header->rank;
        for (unsigned site = 0; site < process->sites->len; site++)
            if (!is_made_by_vendor(process, process->sites->pdata[site]))
                total_add(recordings, process, process->sites->pdata[site]);
    }
    return recordings;
}

/* Reads the start of a file that the program may have replaced with anything, such as a FIFO. */
static size_t read_start(const char *folder, const char *name, void *buffer, size_t size)
{
    g_autofree char *path = g_build_filename(folder, name, nullptr);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);

    if (file < 0)
        return 0;

    ssize_t count = pread(file, buffer, size, 0);

    close(file);
    return count > 0 ? (size_t)count : 0;
}

static bool read_header(const char *folder, const char *name, struct recording_header *header)
{
    return read_start(folder, name, header, sizeof *header) == sizeof *header;
}

struct recordings *recordings_load(const char *folder)
{
    GPtrArray *processes = g_ptr_array_new_with_free_func((GDestroyNotify)recording_free);
    g_autoptr(GDir) files = g_dir_open(folder, 0, nullptr);
    bool has_lost_one = false;

    for (const char *name; files && (name = g_dir_read_name(files));) {
        struct recording_header header;

        /* A process that was killed as it started leaves nothing, or zeros. */
        if (!read_header(folder, name, &header) || header.used_bytes == 0)
            continue;
        if (processes->len == PROCESS_LIMIT) {
            has_lost_one = true;
            break;
        }

        size_t size = MIN(header.used_bytes, RECORDING_LIMIT_BYTES);
        void *buffer = g_malloc(size);
        g_autoptr(GBytes) bytes = g_bytes_new_take(buffer, read_start(folder, name, buffer, size));
        struct recording *recording = recording_parse(bytes);

        if (recording)
            g_ptr_array_add(processes, recording);
        else
            has_lost_one = true;
    }

    struct recordings *recordings = recordings_new(processes);

    recordings->incomplete |= has_lost_one;
    return recordings;
}

void recordings_free(struct recordings *recordings)
{
    g_hash_table_unref(recordings->total_by_key);
    g_ptr_array_unref(recordings->totals);
    g_ptr_array_unref(recordings->processes);
    g_free(recordings);
}

struct pulse recordings_pulse(const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, nullptr);
    struct pulse pulse = {};

    for (const char *name; files && (name = g_dir_read_name(files));) {
        struct recording_header header;

        if (read_header(folder, name, &header)) {
            pulse.calls += header.calls;
            pulse.failures += header.failures;
            pulse.faults += header.faults;
            pulse.progress += header.progress;
        }
    }
    return pulse;
}
