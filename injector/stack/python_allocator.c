#include "stack/python_allocator.h"

#include "stack/unwind.h"

#include <string.h>

static const char *_Atomic allocator_library;

void gf_note_python_allocator(const char *library)
{
    allocator_library = strdup(library);
}

bool python_allocator_is_freeing(const struct invocation *invocation)
{
    return invocation->call.symbol->function == FN_cudaFreeAsync && allocator_library &&
           strcmp(basename(code_place_of((uintptr_t)*invocation->return_slot).path),
                  allocator_library) == 0;
}
