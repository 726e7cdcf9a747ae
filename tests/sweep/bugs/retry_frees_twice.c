/* The old block is freed to make room. If memory stays short, it is freed again at the end. */
#include "work.h"

static void *block;

static bool grow(void)
{
    void *larger;

    if (cudaMalloc(&larger, 2 * BYTES) == cudaSuccess) { /* shows: bad-handle */
        must(cudaFree(block));
    } else {
        must(cudaFree(block));
        if (FIXED)
            block = nullptr;
        if (failed(cudaMalloc(&larger, 2 * BYTES)))
            return false;
    }
    block = larger;
    return true;
}

int main(void)
{
    must(cudaMalloc(&block, BYTES));

    bool has_grown = grow();

    cudaFree(block);
    return !has_grown;
}
