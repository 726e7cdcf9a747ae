/* An early return skips the switch back to the caller's device. */
#include "work.h"

static bool allocate_on(int device, void **block)
{
    int previous;

    must(cudaGetDevice(&previous));
    must(cudaSetDevice(device));

    bool has_failed = failed(cudaMalloc(block, BYTES)); /* shows: unbalanced */

    if (has_failed && !FIXED)
        return false;
    must(cudaSetDevice(previous));
    return !has_failed;
}

int main(void)
{
    void *block;

    return allocate_on(1, &block) ? 0 : 1;
}
