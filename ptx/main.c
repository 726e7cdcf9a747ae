#include "image/image.h"
#include "parse/initialiser.h"

/* Nothing is decoded yet. */
static bool prepare(struct ptx_kernel *, struct ptx_error *)
{
    return true;
}

const struct ptx_library gpufault_ptx = {
    .load = module_load,
    .unload = module_release,
    .join = image_join,
    .find_kernel = module_find_kernel,
    .find_variable = module_find_variable,
    .initialise = initialiser_write,
    .prepare = prepare,
};
