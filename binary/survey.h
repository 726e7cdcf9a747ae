/* Finds the GPU libraries in a module, however they are linked, and their entry points. */
#pragma once

#include "catalog.h"
#include "image.h"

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

/* Addresses are link-time ones. */
struct survey {
    enum linkage linkage;
    bool has_library[LIBRARY_COUNT];
    enum cuda_version version;
    bool announces_itself;            /* it calls __gmon_start__ as it loads */
    struct entry_point *entry_points; /* ascending by address */
    size_t count;
    uint64_t vendor_start, vendor_end; /* calls made from this code are nested */
    const char *problem;               /* why what it holds cannot be intercepted; or NULL */
};

/* `path` is opened only if the image has no file yet and may hold a static library. Release the
 * result with survey_free(). */
void survey_module(struct survey *survey, struct image *image, const char *path);
void survey_free(struct survey *survey);

/* For the code that finds entry points. */
void survey_add(struct survey *survey, const struct symbol *symbol, uint64_t address);
