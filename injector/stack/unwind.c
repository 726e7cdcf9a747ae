#include "stack/unwind.h"
#include "arch/hook.h"
#include "function_index.h"
#include "stack/python_function.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

constexpr int ENCODING_ULEB128 = 0x01;
constexpr int ENCODING_OMITTED = 0xff;

struct walk {
    bool (*visit)(const struct unwound_frame *frame, void *data);
    void *data;
};

struct unwind_bases {
    void *text, *data, *function;
};

/* The injector has its own copy of the unwinder, which finds a function's record here. The usual
 * one may take the loader's lock, which neither a signal handler nor a forked child can wait for.
 */
const void *_Unwind_Find_FDE(void *address, struct unwind_bases *bases)
{
    struct dl_find_object module;

    if (_dl_find_object(address, &module) != 0)
        return nullptr;

    struct function_index index = function_index_loaded(module.dlfo_eh_frame);

    if (index.count == 0)
        return nullptr;

    size_t position = function_index_find(&index, (uintptr_t)address);
    uintptr_t start = function_index_start(&index, position);
    /* Its length, its common part, and then the function's start and size. */
    const int32_t *record = (const int32_t *)(index.origin + index.pairs[2 * position + 1]);

    *bases = (struct unwind_bases){.function = (void *)start};
    return (uintptr_t)&record[2] + record[2] == start &&
                   (uintptr_t)address - start < (uint32_t)record[3]
               ? record
               : nullptr;
}

static _Unwind_Reason_Code walk_step(struct _Unwind_Context *context, void *data)
{
    const struct walk *walk = data;
    int exact = 0;
    struct unwound_frame frame = {
        .address = _Unwind_GetIPInfo(context, &exact),
        .slot = hook_return_slot(_Unwind_GetCFA(context)),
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

static char program[PATH_MAX];

static void read_program_path(void)
{
    (void)!readlink("/proc/self/exe", program, sizeof program - 1);
}

static const char *program_path(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_program_path);
    return *program ? program : "program";
}

/* Unlike dl_iterate_phdr(), this takes no lock. */
struct code_place code_place_of(uintptr_t address)
{
    const struct python_function *function = python_function_at(address);
    struct dl_find_object found;

    if (function)
        return (struct code_place){function->module, function->key, python_line_at(address)};
    /* After a module's last call, the return address may already be past its end. */
    if (_dl_find_object((void *)(address - 1), &found) != 0)
        return (struct code_place){.path = ""};

    const struct link_map *module = found.dlfo_link_map;

    return (struct code_place){*module->l_name ? module->l_name : program_path(), module->l_addr,
                               address - module->l_addr};
}
