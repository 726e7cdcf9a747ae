/* Checks the bytes of one recording, and finds things in it. */
#include "model/intern.h"
#include "recording/recordings.h"

static bool add_module(struct recording *recording, const struct record *record)
{
    const struct module_record *module = (const struct module_record *)record;
    size_t path_start = offsetof(struct module_record, path);

    if (record->bytes <= path_start || module->number == 0 || module->number > MODULE_LIMIT ||
        !memchr(module->path, '\0', record->bytes - path_start))
        return false;
    recording->modules[module->number] = intern(module->path);
    return true;
}

static bool add_site(struct recording *recording, const struct record *record)
{
    const struct site_record *site = (const struct site_record *)record;

    if (record->bytes < sizeof *site || site->function >= FUNCTION_COUNT ||
        site->depth > STACK_LIMIT ||
        record->bytes < sizeof *site + site->depth * sizeof *site->frames || site->id == 0 ||
        site->id >> SITE_ID_BITS || recording_site(recording, site->id))
        return false;
    g_ptr_array_add(recording->sites, (void *)site);
    g_hash_table_insert(recording->site_by_id, (void *)&site->id, (void *)site);
    return true;
}

static bool add_thread(struct recording *recording, const struct record *record)
{
    const struct thread_record *thread = (const struct thread_record *)record;

    if (record->bytes < sizeof *thread)
        return false;
    if (thread->thread > 0)
        g_ptr_array_add(recording->threads, (void *)thread);
    return true;
}

static bool add_event(struct recording *recording, const struct record *record)
{
    const struct event_record *event = (const struct event_record *)record;

    if (record->bytes < sizeof *event || event->kind >= EVENT_KIND_COUNT ||
        !recording_site(recording, event->site) ||
        (event->other && !recording_site(recording, event->other)))
        return false;
    g_ptr_array_add(recording->events, (void *)event);
    return true;
}

static bool add_stack(struct recording *recording, const struct record *record)
{
    const struct stack_record *stack = (const struct stack_record *)record;

    if (record->bytes < sizeof *stack || stack->depth > STACK_LIMIT)
        return false;
    g_ptr_array_add(recording->stacks, (void *)stack);
    return true;
}

static bool add_record(struct recording *recording, const struct record *record)
{
    switch ((uint32_t)record->type) {
    case RECORD_UNFINISHED:
        return true;
    case RECORD_MODULE:
        return add_module(recording, record);
    case RECORD_SITE:
        return add_site(recording, record);
    case RECORD_THREAD:
        return add_thread(recording, record);
    case RECORD_EVENT:
        return add_event(recording, record);
    case RECORD_STACK:
        return add_stack(recording, record);
    default:
        return false;
    }
}

static bool add_records(struct recording *recording, const char *start, size_t size)
{
    for (size_t offset = sizeof *recording->header; offset < size;) {
        const struct record *record = (const struct record *)(start + offset);

        if (size - offset < sizeof *record || record->bytes < sizeof *record ||
            record->bytes % 8 != 0 || record->bytes > size - offset ||
            !add_record(recording, record))
            return false;
        offset += record->bytes;
    }
    return true;
}

struct recording *recording_parse(GBytes *bytes)
{
    size_t size;
    const struct recording_header *header = g_bytes_get_data(bytes, &size);

    if (size < sizeof *header || header->magic != RECORDING_MAGIC)
        return nullptr;

    struct recording *recording = g_new0(struct recording, 1);
    uint64_t used = header->used_bytes;

    recording->bytes = g_bytes_ref(bytes);
    recording->header = header;
    recording->sites = g_ptr_array_new();
    recording->site_by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    recording->threads = g_ptr_array_new();
    recording->events = g_ptr_array_new();
    recording->stacks = g_ptr_array_new();
    recording->incomplete = !add_records(recording, (const char *)header, MIN(used, size)) ||
                            used > size || header->incomplete;
    return recording;
}

void recording_free(struct recording *recording)
{
    g_ptr_array_unref(recording->sites);
    g_hash_table_unref(recording->site_by_id);
    g_ptr_array_unref(recording->threads);
    g_ptr_array_unref(recording->events);
    g_ptr_array_unref(recording->stacks);
    g_bytes_unref(recording->bytes);
    g_free(recording);
}

const struct site_record *recording_site(const struct recording *recording, uint64_t id)
{
    return g_hash_table_lookup(recording->site_by_id, &id);
}

const struct event_record *recording_event(const struct recording *recording, enum event_kind kind,
                                           uint64_t site, uint64_t other)
{
    for (unsigned index = 0; index < recording->events->len; index++) {
        const struct event_record *event = recording->events->pdata[index];

        if (event->kind == kind && (!site || event->site == site) &&
            (!other || event->other == other))
            return event;
    }
    return nullptr;
}

const struct stack_record *recording_stack(const struct recording *recording,
                                           enum stack_cause cause, int thread)
{
    for (unsigned index = recording->stacks->len; index-- > 0;) {
        const struct stack_record *stack = recording->stacks->pdata[index];

        if (stack->cause == cause && (!thread || stack->thread == thread))
            return stack;
    }
    return nullptr;
}

const char *recording_module(const struct recording *recording, const struct recorded_frame *frame)
{
    const char *path = frame->module <= MODULE_LIMIT ? recording->modules[frame->module] : nullptr;

    return path ? path : "";
}

GPtrArray *recording_name_frames(const struct recording *recording, struct symbols *symbols,
                                 const struct recorded_frame *frames, size_t depth)
{
    struct code_address addresses[STACK_LIMIT];

    for (size_t index = 0; index < depth; index++) {
        const char *module = recording_module(recording, &frames[index]);

        addresses[index] = (struct code_address){
            .module = *module ? module : nullptr,
            .offset = frames[index].offset,
            .exact = frames[index].flags & FRAME_EXACT,
        };
    }
    return symbols_stack(symbols, addresses, depth);
}
