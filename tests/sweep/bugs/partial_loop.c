/* A later round of a loop fails, and the earlier ones are not undone. */
#include "work.h"

static void free_all(void **blocks, int count)
{
    while (count > 0)
        cudaFree(blocks[--count]);
}

/* External, as in a library: inlined, its loop could not be told from a loop of main(). */
[[gnu::noinline]] bool allocate_all(void **blocks, int count)
{
    for (int index = 0; index < count; index++) {
        if (failed(cudaMalloc(&blocks[index], BYTES))) { /* shows: leak */
            free_all(blocks, FIXED ? index : 0);
            return false;
        }
    }
    return true;
}

int main(void)
{
    void *blocks[3];

    if (!allocate_all(blocks, 3))
        return 1;
    free_all(blocks, 3);
    return 0;
}
