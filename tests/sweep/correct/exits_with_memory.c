/* Exits on a failure with memory allocated: from a function, and in a loop of main(). */
#include "work.h"

struct item {
    void *keys, *values;
};

static bool item_open(struct item *item)
{
    if (failed(cudaMalloc(&item->keys, BYTES)))
        return false;
    if (!failed(cudaMalloc(&item->values, BYTES)))
        return true;
    cudaFree(item->keys);
    return false;
}

static void use_scratch(void)
{
    void *scratch;

    must(cudaMalloc(&scratch, BYTES));
    must(cudaMemset(scratch, 0, BYTES));
    must(cudaFree(scratch));
}

int main(int argc, char **argv)
{
    struct item items[4];
    int count = argc > 1 && *argv[1] ? 4 : 3;

    for (int index = 0; index < count; index++)
        if (!item_open(&items[index]))
            return 1;
    use_scratch();
    for (int index = 0; index < count; index++) {
        cudaFree(items[index].keys);
        cudaFree(items[index].values);
    }
    return 0;
}
