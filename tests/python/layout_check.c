/* Built against one Python's own headers, it prints each offset that python_layout.h has wrong. */
#define Py_BUILD_CORE
#include <Python.h>

#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#else
#include <internal/pycore_frame.h>
#endif

#include "../../injector/stack/python_layout.h"

#include <stddef.h>

#define CHECK(ours, type, field)                                                                   \
    if ((ours) != offsetof(type, field))                                                           \
    printf(#type "." #field " is at %zu, not at %d\n", offsetof(type, field), ours)

int main(void)
{
    const struct python_layout *layout = &python_layouts[PY_MINOR_VERSION - 11];

#if PY_MINOR_VERSION >= 13
    CHECK(layout->thread_frame, PyThreadState, current_frame);
    CHECK(layout->frame_code, _PyInterpreterFrame, f_executable);
    CHECK(layout->frame_instruction, _PyInterpreterFrame, instr_ptr);
#else
    CHECK(layout->thread_frame, PyThreadState, cframe);
    CHECK(layout->record_frame, _PyCFrame, current_frame);
    CHECK(layout->frame_code, _PyInterpreterFrame, f_code);
    CHECK(layout->frame_instruction, _PyInterpreterFrame, prev_instr);
#endif
    CHECK(layout->thread_exceptions, PyThreadState, exc_info);
    CHECK(layout->frame_previous, _PyInterpreterFrame, previous);
    CHECK(layout->code_instructions, PyCodeObject, co_code_adaptive);
    CHECK(PYTHON_OBJECT_TYPE, PyObject, ob_type);
    CHECK(PYTHON_CODE_FILE, PyCodeObject, co_filename);
    CHECK(PYTHON_CODE_NAME, PyCodeObject, co_qualname);
    CHECK(PYTHON_CODE_LINES, PyCodeObject, co_linetable);
    CHECK(PYTHON_EXCEPTION_VALUE, _PyErr_StackItem, exc_value);
    CHECK(PYTHON_EXCEPTION_PREVIOUS, _PyErr_StackItem, previous_item);
    printf("3.%d\n", layout->minor);
    return 0;
}
