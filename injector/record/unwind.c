#include "record/unwind.h"

#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <unistd.h>
#include <unwind.h>

constexpr int ENCODING_ULEB128 = 0x01;
constexpr int ENCODING_OMITTED = 0xff;

struct walk {
    bool (*visit)(const struct unwound_frame *frame, void *data);
    void *data;
};

static _Unwind_Reason_Code walk_step(struct _Unwind_Context *context, void *data)
{
    const struct walk *walk = data;
    int exact = 0;
    struct unwound_frame frame = {
        .address = _Unwind_GetIPInfo(context, &exact),
        .slot = (void *const *)_Unwind_GetCFA(context) - 1,
        .handlers = _Unwind_GetLanguageSpecificData(context),
        .function = _Unwind_GetRegionStart(context),
    };

    frame.exact = exact;
    return frame.address && walk->visit(&frame, walk->data) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void unwind_stack(bool (*visit)(const struct unwound_frame *frame, void *data), void *data)
{
    struct walk walk = {visit, data};

    _Unwind_Backtrace(walk_step, &walk);
}

static uint64_t read_uleb128(const uint8_t **cursor)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = *(*cursor)++;

        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            break;
    }
    return value;
}

/* The table lists the ranges of calls that may throw. A call outside all of them must not. */
bool unwind_frame_forbids_exceptions(const struct unwound_frame *frame)
{
    const uint8_t *cursor = frame->handlers;
    uint64_t call = frame->address - !frame->exact - frame->function;

    if (!cursor || *cursor++ != ENCODING_OMITTED)
        return false;
    if (*cursor++ != ENCODING_OMITTED)
        read_uleb128(&cursor); /* where the types are */
    if (*cursor++ != ENCODING_ULEB128)
        return false;

    uint64_t table_bytes = read_uleb128(&cursor);

    for (const uint8_t *end = cursor + table_bytes; cursor < end;) {
        uint64_t start = read_uleb128(&cursor);
        uint64_t length = read_uleb128(&cursor);

        if (call - start < length)
            return false;
        read_uleb128(&cursor); /* the landing pad */
        read_uleb128(&cursor); /* the action */
    }
    return true;
}

static const char *program_path(void)
{
    static char path[PATH_MAX];
    static atomic_bool is_known;

    /* Threads that race here write the same bytes. */
    if (!is_known && readlink("/proc/self/exe", path, sizeof path - 1) > 0)
        is_known = true;
    return is_known ? path : "program";
}

static int match_module(struct dl_phdr_info *module, size_t, void *data)
{
    struct code_place *place = data;
    uintptr_t offset = place->offset - module->dlpi_addr;

    for (unsigned index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];

        if (segment->p_type == PT_LOAD && offset - segment->p_vaddr <= segment->p_memsz) {
            place->path = *module->dlpi_name ? module->dlpi_name : program_path();
            place->bias = module->dlpi_addr;
            place->offset = offset;
            return 1;
        }
    }
    return 0;
}

struct code_place code_place_of(uintptr_t address)
{
    struct code_place place = {.offset = address};

    return dl_iterate_phdr(match_module, &place) ? place : (struct code_place){.path = ""};
}
