/* What a module defines. Loading one reads only its top level: a function's body is decoded when a
 * kernel needs it, and a variable's first value when it is given memory. */
#pragma once

#include "image/image.h"
#include "parse/declaration.h"

constexpr int MAX_PARAMETER_BYTES = 32764;
constexpr int MAX_PARAMETERS = 8192;

/* One PTX file of the module. */
struct unit {
    struct table *names;
    struct table *files; /* from a file's number, as text, to its name */
};

enum symbol_kind { SYMBOL_VARIABLE, SYMBOL_SHARED, SYMBOL_FUNCTION, SYMBOL_KERNEL };

struct symbol {
    union {
        struct ptx_kernel kernel;
        struct ptx_variable variable; /* also for SYMBOL_SHARED */
    };
    enum symbol_kind kind;
    struct slice name;
    struct module *module;
    struct unit *unit;
    bool is_defined, is_weak;
    const char *text; /* a function's body, or a variable's initialiser, or NULL */

    enum type type;          /* of a variable's elements */
    const char *first_value; /* of a cubin's variable */

    struct declaration *formals; /* a function's results, then its parameters */
    uint32_t formal_count, result_count;
    uint32_t number;         /* among the module's functions */
    struct program *program; /* of a kernel that has been prepared */
};

struct module {
    struct ptx_module public;
    struct arena arena;
    struct image image;
    unsigned holders;
    struct table *names;    /* for the host, which finds private names too */
    struct table *exported; /* for other units */
    struct symbol **functions;
    uint32_t function_count;
};

struct ptx_module *module_load(const void *bytes, size_t size, unsigned architecture,
                               struct ptx_error *err);
void module_release(struct ptx_module *public);

struct ptx_kernel *module_find_kernel(struct ptx_module *public, const char *name);
const struct ptx_variable *module_find_variable(struct ptx_module *public, const char *name);

/* The definition that `name` means in `unit`, or else its declaration, or NULL. */
struct symbol *module_resolve(const struct module *module, const struct unit *unit,
                              struct slice name);

/* A kernel or a variable with no PTX. The name is copied. */
struct symbol *module_add_described(struct module *module, struct slice name,
                                    enum symbol_kind kind);

/* A variable that belongs to no unit yet, with its initialiser if one comes next. */
struct symbol *module_read_variable(struct module *module, struct reader *reader,
                                    const struct declaration *declaration);

/* What a pointer to a function holds: no memory is there. */
constexpr uint64_t FUNCTION_ADDRESSES = 0x520300000000;
constexpr int FUNCTION_SPACING = 16;

static inline uint64_t function_address(const struct symbol *function)
{
    return FUNCTION_ADDRESSES + (uint64_t)function->number * FUNCTION_SPACING;
}
