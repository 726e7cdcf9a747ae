/* Turns addresses into frames, from the files on this machine. Everything is cached. */
#pragma once

#include "model/stack.h"
#include "symbols/module.h"

struct code_address {
    const char *module; /* path of the program or library; NULL if unknown */
    uint64_t offset;    /* the address less the module's load bias (dlpi_addr, l_addr) */
    bool exact;         /* the instruction itself, as from a signal, and not a return address */
};

struct symbols;

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);

/* Returns the stack for `addresses`, which are innermost first. Inlined calls get frames of their
 * own. The toolkit's shims before the program's first frame, and the C library's frames after
 * main(), are left out. It never fails: an unreadable module gives module and offset alone. Free
 * the result with g_ptr_array_unref(). */
GPtrArray *symbols_stack(struct symbols *symbols, const struct code_address *addresses,
                         size_t count);

/* The module at `path`, which `symbols` keeps. */
struct module *symbols_module(struct symbols *symbols, const char *path);

/* The paths of the modules so far, in order. Free only the list, with g_list_free(). */
GList *symbols_paths(const struct symbols *symbols);
