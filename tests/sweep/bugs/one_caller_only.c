/* Of two callers of one helper, one does not test what it returns. */
#include "work.h"

static volatile float *pinned(void)
{
    void *memory;

    return failed(cudaMallocHost(&memory, BYTES)) ? nullptr : memory;
}

int main(void)
{
    volatile float *input = pinned();

    if (!input)
        return 1;
    input[0] = 1;

    volatile float *output = pinned(); /* shows: crashed */

    if (!output && FIXED)
        return 1;
    output[0] = 2; // NOLINT(clang-analyzer-core.NullDereference)
    return 0;
}
