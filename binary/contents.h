/* What a survey has found in a module. */
#pragma once

#include "catalog.h"

enum linkage {
    LINKAGE_NONE,     /* the module holds no GPU library */
    LINKAGE_SHARED,   /* it is one of NVIDIA's shared libraries, perhaps not in the catalog */
    LINKAGE_STATIC,   /* libraries are linked into it, and have symbols */
    LINKAGE_STRIPPED, /* the runtime is linked into it, and has no symbols */
};

struct entry_point {
    const struct symbol *symbol;
    uint64_t address;
};

/* A function of a known library that the catalog lacks: a newer one, or one that no header has. */
struct unknown_export {
    uint64_t address;
    char name[80];
};

/* Addresses are link-time ones. */
struct survey {
    enum linkage linkage;
    bool has_library[LIBRARY_COUNT];
    enum cuda_version version;
    bool announces_itself;            /* it calls __gmon_start__ as it loads */
    struct entry_point *entry_points; /* ascending by address */
    size_t count;
    struct unknown_export *unknown; /* at addresses of their own */
    size_t unknown_count;
    uint64_t vendor_start, vendor_end; /* calls made from this code are nested */
    const char *problem;               /* why what it holds cannot be intercepted; or NULL */
};

void survey_add(struct survey *survey, const struct symbol *symbol, uint64_t address);
void survey_add_unknown(struct survey *survey, const char *name, uint64_t address);
