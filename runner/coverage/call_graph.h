/* Which function calls which, in the parts of a module that have debug information. */
#pragma once

#include "symbols/module.h"

/* Names belong to the module, which must outlive the edges. */
struct edge {
    uint64_t end;    /* the return address */
    uint64_t caller; /* the start of the function that holds the call */
    uint64_t callee; /* the start of the function that it calls; 0 if another module has it */
    const char *caller_name, *callee_name;
    bool is_jump; /* a tail call, which leaves no frame */
};

/* Returns an array of `struct edge`. Calls through a function pointer are not in it. */
GArray *call_graph_read(struct module *module);
