/* Blocks go back to a cache that is emptied only at the normal end. They still have an owner. */
#include "work.h"

#include <list>

static std::list<void *> cache;

struct Block {
    void *data = nullptr;

    Block() { throw_on(cudaMalloc(&data, BYTES)); }
    ~Block() // NOLINT(bugprone-exception-escape)
    {
        cache.push_back(data);
    }
};

[[gnu::noinline]] void copy()
{
    Block from, to;

    throw_on(cudaMemcpy(to.data, from.data, BYTES, cudaMemcpyDeviceToDevice));
}

int main()
{
    try {
        copy();
    } catch (const std::exception &error) {
        fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    for (void *block : cache)
        must(cudaFree(block));
    return 0;
}
