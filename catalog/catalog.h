/* Everything known about the vendor's libraries, as constant tables.
 *
 * A function is a name as typed in source code. It has one or more symbols (_v2, _ptsz, ...), and
 * each symbol has parameters. The tables are generated from imported/ and traits/, and hold
 * offsets instead of pointers so that loading them costs nothing. catalog_ids.h has LIBRARY_*,
 * FN_<function>, TRAIT_*, RESOURCE_*, ROLE_* and STATUS_<name>. */
#pragma once

#include "catalog_ids.h"

#include <stddef.h>
#include <stdint.h>

/* An offset for catalog_text(). 0 is the empty text. */
typedef uint32_t text_id;

struct library {
    text_id name;    /* as in a spec: "runtime" */
    text_id title;   /* as in prose: "the CUDA runtime" */
    text_id files;   /* how its sonames start, separated by spaces */
    text_id prefix;  /* how its functions' names start, before a capital */
    int oom;         /* its status when out of memory, */
    int fatal;       /* when the context is lost, */
    int unsupported; /* for what the device cannot do, */
    int bad_value;   /* for an invalid argument, */
    int bad_handle;  /* for an invalid handle, */
    int pending;     /* and for "not finished yet", which is no failure; 0 if it has none */
    uint16_t first_status, status_count;
};

struct status {
    text_id name;
    int code;
    uint8_t library;
    bool sticky; /* the context is lost */
};

constexpr int MAX_LIKELY_ERRORS = 12;
constexpr int STATUS_STICKY = -1;

struct function {
    text_id name;
    uint64_t traits; /* TRAIT_* bits */
    uint8_t library;
    uint8_t acquires, releases; /* RESOURCE_*, or RESOURCE_NONE */
    uint8_t error_count;
    int16_t errors[MAX_LIKELY_ERRORS]; /* likely failures, the most likely first */
    int16_t when_lost;   /* its status once the context is lost: 0, a code or STATUS_STICKY */
    int16_t expected;    /* a status that correct programs branch on, or 0 */
    int16_t full_device; /* its status if it needs device memory and there is none */
};

/* Bits for the major versions of CUDA in which a symbol has a given signature. */
enum cuda_version { CUDA_12 = 1, CUDA_13 = 2 };

struct symbol {
    text_id name;
    uint16_t function;
    uint8_t versions;
    uint8_t stack_words; /* how many of a call's words are passed on the stack */
    uint32_t first_parameter;
    uint8_t parameter_count;
};

enum parameter_kind {
    PARAMETER_INTEGER, /* also enums, and opaque handles */
    PARAMETER_FLOAT,
    PARAMETER_STRUCT, /* passed by value */
    PARAMETER_INPUT,  /* a pointer to const, or to a function */
    PARAMETER_OUTPUT, /* any other pointer */
};

struct parameter {
    text_id name;
    text_id type;          /* as the header spells it */
    uint16_t size;         /* in bytes */
    uint16_t pointee_size; /* in bytes; 0 for void, and for what is no pointer */
    uint8_t kind;          /* PARAMETER_* */
    uint8_t word;          /* where it starts in call.words */
    uint8_t resource;      /* the RESOURCE_* that it is, or that it points to */
    uint8_t role;          /* ROLE_*; see traits/roles.ini */
};

/* A second name that source code uses for a function, or one that a C++ overload compiles to. */
struct alias {
    text_id name;
    uint16_t function;
};

/* A trait that a spec can name, such as @alloc. */
struct function_class {
    text_id name;
    text_id summary;
    uint64_t trait;
};

extern const struct library catalog_libraries[LIBRARY_COUNT];
extern const struct status catalog_statuses[STATUS_COUNT];
extern const struct function catalog_functions[FUNCTION_COUNT];
extern const struct symbol catalog_symbols[SYMBOL_COUNT]; /* sorted by name */
extern const struct parameter catalog_parameters[];
extern const struct alias catalog_aliases[ALIAS_COUNT];
extern const struct function_class catalog_classes[CLASS_COUNT];
extern const text_id catalog_resource_names[RESOURCE_COUNT]; /* "device memory" */
extern const text_id catalog_left_out[LEFT_OUT_COUNT];       /* exports with no status, sorted */
extern const text_id catalog_other_vendor_files;
extern const char catalog_texts[];

static inline const char *catalog_text(text_id text)
{
    return catalog_texts + text;
}

static inline const struct function *symbol_function(const struct symbol *symbol)
{
    return &catalog_functions[symbol->function];
}

static inline const struct parameter *symbol_parameter(const struct symbol *symbol, unsigned index)
{
    return &catalog_parameters[symbol->first_parameter + index];
}

static inline const struct library *function_library(const struct function *function)
{
    return &catalog_libraries[function->library];
}

/* Whether `status` says "not finished yet". */
static inline bool function_says_pending(const struct function *function, int status)
{
    return status != 0 && status == function_library(function)->pending;
}

static inline const char *function_name(const struct function *function)
{
    return catalog_text(function->name);
}

static inline bool function_changes_resources(const struct function *function)
{
    return function->acquires || function->releases || function->traits & TRAIT_MOVES_RESOURCES;
}

/* The index of the first parameter with `role`, or -1. */
int symbol_find_role(const struct symbol *symbol, enum role role);

/* The index of the first parameter that is a resource of `kind` passed by value, or -1. */
int symbol_find_resource(const struct symbol *symbol, enum resource_kind kind);

/* The symbol with exactly this name, with the signature it has in `version` where versions differ.
 * NULL if there is none. */
const struct symbol *catalog_find_symbol(const char *name, enum cuda_version version);

/* Whether `name` looks like a function of `library`, but the catalog has never heard of it. */
bool catalog_lacks(enum library_id library, const char *name);

/* The status of `library` with this code, or NULL. */
const struct status *catalog_find_status(enum library_id library, int code);

/* The vendor's name for a status, or "an unnamed status". */
const char *catalog_status_name(enum library_id library, int code);

/* The library whose shared object has this soname, or LIBRARY_COUNT. */
enum library_id catalog_library_of_file(const char *soname);

/* Whether this soname is one of NVIDIA's, in the catalog or not. */
bool catalog_is_vendor_file(const char *soname);
