#include "statuses.h"

#include <string.h>

/* The catalog lists cuBLAS's statuses again under cuBLASLt. No check selects this number. */
constexpr int gf_library_cublaslt_ = gf_library_count_;

struct status {
    uint16_t code;
    uint8_t library;
    bool out_of_memory;
    bool context_lost;
};

/* NOLINTBEGIN(readability-duplicate-include): the list is read once for each form of it. */

static const struct status statuses[] = {
#define STATUS(library, name, code, is_oom, has_lost_context, ...)                                 \
    {code, gf_library_##library##_, is_oom, has_lost_context},
#include "catalog_statuses.def"
#undef STATUS
};

/* In the same order. One text, since a pointer to each would cost the loader a relocation. */
static const char names[] =
#define STATUS(library, name, ...) #name "\0"
#include "catalog_statuses.def"
#undef STATUS
    ;

/* A polling loop comes here often. The compiler keeps only the few pending statuses. */
bool gf_is_failure_(enum gf_library_ library, unsigned code)
{
#define STATUS(owner, name, number, is_oom, has_lost_context, is_pending)                          \
    if ((is_pending) && (int)library == gf_library_##owner##_ && code == (number))                 \
        return false;
#include "catalog_statuses.def"
#undef STATUS

    return code != 0;
}

/* NOLINTEND(readability-duplicate-include) */

#define LIBRARY_NAME(unused, name, ...) [gf_library_##name##_] = #name,
static const char *const library_names[] = {GF_LIBRARIES_(LIBRARY_NAME, ~)};

void gf_identify_status_(struct gf_failure *failure, enum gf_library_ library, unsigned code)
{
    const char *name = names;

    failure->library = library_names[library];
    failure->code = (int)code;
    failure->name = "an unnamed status";
    /* The first match, since a deprecated second name comes later. */
    /* NOLINTNEXTLINE(*ArrayBound): an empty name ends the text. */
    for (const struct status *status = statuses; *name; status++, name += strlen(name) + 1) {
        if (status->library == library && status->code == code) {
            failure->name = name;
            failure->out_of_memory = status->out_of_memory;
            failure->context_lost = status->context_lost;
            return;
        }
    }
}
