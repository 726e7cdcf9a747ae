/* Where each version of CPython keeps what a stack walk needs, as offsets in bytes. No function of
 * its API gives a thread's frames without the interpreter's lock, which a GPU call seldom holds.
 * tests/python/layout_check.c compares a row with that version's headers. */
#pragma once

struct python_layout {
    int minor;
    int thread_frame; /* in the thread's state: its frame, or a record that has it */
    int record_frame; /* in that record; negative if there is none */
    int thread_exceptions;
    int frame_code, frame_previous, frame_instruction;
    int code_instructions;
};

static const struct python_layout python_layouts[] = {
    {11, 56, 8, 120, 32, 48, 56, 184}, {12, 56, 0, 104, 0, 8, 56, 192},
    {13, 72, -1, 120, 0, 8, 56, 200},  {14, 72, -1, 120, 0, 8, 56, 208},
    {15, 72, -1, 144, 0, 8, 56, 208},
};

/* These are the same in all of them. */
enum {
    PYTHON_OBJECT_TYPE = 8,
    PYTHON_CODE_FILE = 112,
    PYTHON_CODE_NAME = 128,
    PYTHON_CODE_LINES = 136,
    PYTHON_EXCEPTION_VALUE = 0,
    PYTHON_EXCEPTION_PREVIOUS = 8,
    PYTHON_REFERENCE_TAGS = 3, /* low bits of a frame's pointer to its code */
};
