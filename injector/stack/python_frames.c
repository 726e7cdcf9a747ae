#include "stack/python_frames.h"

#include "stack/python_function.h"
#include "stack/python_layout.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

/* A stack is cut here, which also ends the walk of a damaged one. */
constexpr int DEPTH_LIMIT = 1 << 14;

/* Only a process that has the interpreter has these. */
#define FROM_PYTHON extern __attribute__((weak, visibility("default")))
FROM_PYTHON const unsigned long Py_Version;
FROM_PYTHON char PyCode_Type[];
FROM_PYTHON char python_none[] __asm__("_Py_NoneStruct");
FROM_PYTHON void only_in_free_threaded_builds(void *) __asm__("_Py_DecRefShared");
FROM_PYTHON void *PyGILState_GetThisThreadState(void);
FROM_PYTHON int PyCode_Addr2Line(const void *code, int offset);
FROM_PYTHON ssize_t PyUnicode_GetLength(const void *text);
FROM_PYTHON uint32_t PyUnicode_ReadChar(const void *text, ssize_t index);

static const char *pointer_at(const char *object, int offset)
{
    return *(const char *const *)(object + offset);
}

/* The agent refuses any word but "on" and "off". */
static bool is_switched_on(void)
{
    static _Atomic enum { UNREAD, ON, OFF } choice;

    if (choice == UNREAD) {
        const char *word = secure_getenv("FAULT_PYTHON");

        choice = word && strcasestr(word, "off") ? OFF : ON;
    }
    return choice == ON;
}

/* The calling thread's state, or NULL. */
static const char *find_thread(const struct python_layout **layout)
{
    if (!&Py_Version || only_in_free_threaded_builds || !is_switched_on())
        return nullptr;

    size_t row = (Py_Version >> 16) - (3 << 8) - python_layouts[0].minor;

    if (row >= sizeof python_layouts / sizeof *python_layouts)
        return nullptr;
    *layout = &python_layouts[row];
    return PyGILState_GetThisThreadState();
}

static const char *innermost_frame(const struct python_layout **layout)
{
    const char *thread = find_thread(layout);
    const char *found = thread ? pointer_at(thread, (*layout)->thread_frame) : nullptr;

    return found && (*layout)->record_frame >= 0 ? pointer_at(found, (*layout)->record_frame)
                                                 : found;
}

/* NULL for the frames that only mark a call from C. */
static const char *frame_code(const struct python_layout *layout, const char *frame)
{
    const char *code = (const char *)((uintptr_t)pointer_at(frame, layout->frame_code) &
                                      ~(uintptr_t)PYTHON_REFERENCE_TAGS);

    return code && pointer_at(code, PYTHON_OBJECT_TYPE) == PyCode_Type ? code : nullptr;
}

uint64_t python_frames_key(void)
{
    const struct python_layout *layout;
    const char *frame = innermost_frame(&layout);
    uint64_t key = 0;

    for (int depth = 0; frame && depth < DEPTH_LIMIT; depth++) {
        const char *code = frame_code(layout, frame);

        /* Other code may come to have the same address, but hardly the same file and lines too. */
        if (code) {
            uint64_t word = (uintptr_t)pointer_at(frame, layout->frame_instruction) +
                            0xff51afd7ed558ccd * (uintptr_t)pointer_at(code, PYTHON_CODE_FILE) +
                            0xbf58476d1ce4e5b9 * (uintptr_t)pointer_at(code, PYTHON_CODE_LINES);

            key = ((key << 23 | key >> 41) ^ word) * 0x9e3779b97f4a7c15;
        }
        frame = pointer_at(frame, layout->frame_previous);
    }
    return key;
}

/* As UTF-8, cut to `size`. Python keeps a byte of a file name that is not UTF-8 as U+DC00 plus the
 * byte. */
static void read_text(const char *text, char *out, size_t size)
{
    char *end = out + size - 4;
    ssize_t length = PyUnicode_GetLength(text);

    for (ssize_t index = 0; index < length && out < end; index++) {
        uint32_t point = PyUnicode_ReadChar(text, index);

        if (point < 0x80 || point >> 8 == 0xdc) {
            *out++ = (char)point;
            continue;
        }

        int following = 1 + (point >= 0x800) + (point >= 0x10000);

        *out++ = (char)(0xff80 >> following | point >> 6 * following);
        while (following-- > 0)
            *out++ = (char)(0x80 | (point >> 6 * following & 0x3f));
    }
    *out = '\0';
}

/* 0 for a frame that a traceback would not show. */
static uintptr_t frame_address(const struct python_layout *layout, const char *frame)
{
    const char *code = frame_code(layout, frame);
    char file[PATH_MAX], name[PYTHON_NAME_BYTES];

    if (!code)
        return 0;

    int line = PyCode_Addr2Line(code, (int)(pointer_at(frame, layout->frame_instruction) -
                                            (code + layout->code_instructions)));

    read_text(pointer_at(code, PYTHON_CODE_FILE), file, sizeof file);
    read_text(pointer_at(code, PYTHON_CODE_NAME), name, sizeof name);
    /* The second is how Python 3.12 marks a call from C. */
    return line < 0 || strcmp(file, "<shim>") == 0 ? 0 : python_address(file, name, line);
}

/* Returns the new count, which is the old one if every frame is the user's. */
static size_t drop_outermost_foreign(uintptr_t *addresses, size_t count)
{
    for (size_t index = count; index-- > 0;) {
        if (!python_function_at(addresses[index])->is_own) {
            memmove(&addresses[index], &addresses[index + 1],
                    (count - index - 1) * sizeof *addresses);
            return count - 1;
        }
    }
    return count;
}

size_t python_frames_read(uintptr_t *addresses, size_t limit)
{
    const struct python_layout *layout;
    const char *frame = innermost_frame(&layout);
    size_t count = 0;

    for (int depth = 0; frame && depth < DEPTH_LIMIT; depth++) {
        uintptr_t address = frame_address(layout, frame);

        if (address && count == limit && python_function_at(address)->is_own)
            count = drop_outermost_foreign(addresses, count);
        if (address && count < limit)
            addresses[count++] = address;
        frame = pointer_at(frame, layout->frame_previous);
    }
    return count;
}

bool python_is_handling_exception(void)
{
    const struct python_layout *layout;
    const char *thread = find_thread(&layout);

    /* Each running generator has an item of its own. */
    for (const char *item = thread ? pointer_at(thread, layout->thread_exceptions) : nullptr; item;
         item = pointer_at(item, PYTHON_EXCEPTION_PREVIOUS)) {
        const char *exception = pointer_at(item, PYTHON_EXCEPTION_VALUE);

        if (exception && exception != python_none)
            return true;
    }
    return false;
}
