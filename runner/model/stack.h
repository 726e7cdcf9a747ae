/* Call stacks with names on them. A stack is a GPtrArray of `struct frame`, innermost first, that
 * owns its frames. Share one with g_ptr_array_ref(). */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Strings are interned (model/intern.h), and NULL where unknown. */
struct frame {
    const char *module;       /* the file name of the program or library, without its folder */
    uint64_t offset;          /* the address, as that file counts them */
    const char *function;     /* demangled */
    uint64_t function_offset; /* from the function's start; set only when `file` is unknown */
    const char *file;
    int line;
    int column;
    const char *source;  /* the text of that line, for the user's own frames */
    bool python;         /* a line of Python; it has no module, and its offset is its line */
    bool inlined;        /* into the next frame */
    bool returns_status; /* its function returns an enum, a bool or an integer; not kept in files */
    bool foreign;        /* not the user's own: system or vendor code, or a forwarding wrapper */
};

GPtrArray *stack_new(void);

/* Adds a copy of `frame` as the outermost one, and returns the copy. */
struct frame *stack_add(GPtrArray *stack, const struct frame *frame);

/* The frame to show the user: the innermost of their own, else the innermost. NULL if `stack` is
 * NULL or empty. */
const struct frame *stack_user_frame(const GPtrArray *stack);

/* "solver.c:12", else "app(solver_open+0x1f)", else "app+0x11af". The file is named as by
 * path_shortened(). `frame` may be NULL. Free the result with g_free(). */
char *frame_place(const struct frame *frame);

/* `path` from the current folder, if that is shorter. It lasts as long as `path` does. */
const char *path_shortened(const char *path);

/* A string that is equal for frames at one line of source or, failing that, one instruction.
 * `frame` may be NULL. Free it with g_free(). */
char *frame_identity(const struct frame *frame);

/* Orders by file and line, then by module and offset. Either may be NULL. */
int frame_compare(const struct frame *left, const struct frame *right);
