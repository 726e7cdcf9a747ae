#include "stack/python_stack.h"

#include "hash.h"
#include "python_code.h"
#include "recording.h"
#include "stack/python_frames.h"
#include "stack/python_function.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Of a merged stack's frames, this many may be Python's and the rest native. */
constexpr int PYTHON_LIMIT = STACK_LIMIT * 5 / 8;
constexpr int SEARCH_LIMIT = 1024;

static struct {
    enum python_ending kind;
    size_t depth;
    uintptr_t addresses[PYTHON_LIMIT];
} last_ending;

/* Tries `text`, and what follows each `separator` in it. */
static bool matches_end(const char *glob, const char *text, char separator, int flags)
{
    const char *rest = text;

    while (fnmatch(glob, rest, flags) != 0) {
        rest = strchr(rest, separator);
        if (!rest)
            return false;
        rest++;
    }
    return true;
}

bool python_stack_is_in(const char *glob)
{
    uintptr_t addresses[SEARCH_LIMIT];

    for (size_t count = python_frames_read(addresses, SEARCH_LIMIT); count-- > 0;) {
        const struct python_function *function = python_function_at(addresses[count]);
        const char *file = basename(function->file);
        char name[2 * PYTHON_NAME_BYTES];

        snprintf(name, sizeof name, "%.*s.%s", (int)strcspn(file, "."), file, function->name);
        if (matches_end(glob, name, '.', FNM_CASEFOLD))
            return true;
    }
    return false;
}

bool python_stack_is_at(const char *file, unsigned line)
{
    uintptr_t addresses[SEARCH_LIMIT];

    for (size_t count = python_frames_read(addresses, SEARCH_LIMIT); count-- > 0;)
        if ((line == 0 || python_line_at(addresses[count]) == line) &&
            matches_end(file, python_function_at(addresses[count])->file, '/', 0))
            return true;
    return false;
}

uint64_t python_stack_position(void)
{
    uintptr_t addresses[PYTHON_LIMIT];
    size_t count = python_frames_read(addresses, PYTHON_LIMIT);
    uint64_t position = count > 0;

    for (size_t index = 0; index < count; index++)
        if (python_function_at(addresses[index])->is_own)
            position = hash_step(position, addresses[index]) | 1;
    return position;
}

uint64_t python_stack_native_place(const uintptr_t *native, size_t count)
{
    uint64_t place = 0;

    /* Where a deep stack is cut depends on the interpreter's frames, so its end must not count. */
    for (size_t index = 0, taken = 0; index < count && taken < STACK_LIMIT / 2; index++)
        if (!python_is_interpreter(code_place_of(native[index]).path)) {
            place = hash_step(place, native[index]);
            taken++;
        }
    return place;
}

struct merge {
    bool (*visit)(const struct unwound_frame *frame, void *data);
    void *data;
    size_t depth; /* of the Python frames */
    uintptr_t addresses[PYTHON_LIMIT];
    size_t native_count;
    bool has_reached_python, is_stopped;
};

static bool merge_visit(struct merge *merge, const struct unwound_frame *frame)
{
    merge->is_stopped = merge->is_stopped || !merge->visit(frame, merge->data);
    return !merge->is_stopped;
}

static bool merge_python_frames(struct merge *merge)
{
    for (size_t index = 0; index < merge->depth && !merge->has_reached_python; index++)
        merge_visit(merge, &(struct unwound_frame){.address = merge->addresses[index]});
    merge->has_reached_python = true;
    return !merge->is_stopped;
}

/* Native frames beyond the innermost Python frame are kept only if they are the user's, and come
 * after all the Python frames. */
static bool merge_frame(const struct unwound_frame *frame, void *data)
{
    struct merge *merge = data;
    const char *path = code_place_of(frame->address).path;

    if (python_is_interpreter(path) && !frame->exact)
        return merge_python_frames(merge);
    if (merge->has_reached_python && !python_path_is_own(path))
        return true;
    return ++merge->native_count > STACK_LIMIT - PYTHON_LIMIT || merge_visit(merge, frame);
}

static bool find_signal(const struct unwound_frame *frame, void *is_found)
{
    *(bool *)is_found = frame->exact;
    return !frame->exact;
}

/* A crash or a hang after the script has ended is not at the script's last line. */
static bool is_in_signal_handler(void)
{
    bool is_found = false;

    unwind_stack(find_signal, &is_found);
    return is_found;
}

void python_stack_unwind(bool (*visit)(const struct unwound_frame *frame, void *data), void *data)
{
    struct merge merge = {.visit = visit, .data = data};

    merge.depth = python_frames_read(merge.addresses, PYTHON_LIMIT);
    if (merge.depth == 0 && last_ending.depth > 0 && !is_in_signal_handler()) {
        merge.depth = last_ending.depth;
        memcpy(merge.addresses, last_ending.addresses, sizeof merge.addresses);
    }
    if (merge.depth == 0) {
        unwind_stack(visit, data);
        return;
    }
    unwind_stack(merge_frame, &merge);
    merge_python_frames(&merge);
}

static bool append_address(const struct unwound_frame *frame, void *end)
{
    *(*(uintptr_t **)end)++ = frame->address;
    return true;
}

size_t python_stack_merge(const uintptr_t *native, size_t count, uintptr_t *merged)
{
    uintptr_t *end = merged;
    struct merge merge = {.visit = append_address, .data = &end};

    merge.depth = python_frames_read(merge.addresses, PYTHON_LIMIT);
    for (size_t index = 0; index < count; index++)
        merge_frame(&(struct unwound_frame){.address = native[index]}, &merge);
    merge_python_frames(&merge);
    return end - merged;
}

enum python_ending python_stack_ending(void)
{
    return last_ending.kind;
}

void gf_note_python_ending(enum python_ending ending, const char *const *files,
                           const char *const *names, const int *lines, size_t count)
{
    last_ending.kind = ending;
    last_ending.depth = 0;
    for (size_t index = 0; index < count && last_ending.depth < PYTHON_LIMIT; index++) {
        uintptr_t address = python_address(files[index], names[index], lines[index]);

        if (address)
            last_ending.addresses[last_ending.depth++] = address;
    }
}
