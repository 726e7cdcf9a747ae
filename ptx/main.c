#include "decode/decoder.h"
#include "parse/initialiser.h"
#include "run/launch.h"

const struct ptx_library gpufault_ptx = {
    .load = module_load,
    .unload = module_release,
    .join = image_join,
    .find_kernel = module_find_kernel,
    .find_variable = module_find_variable,
    .initialise = initialiser_write,
    .prepare = program_prepare,
    .begin = launch_begin,
    .run = launch_run,
    .end = launch_end,
};
