/* Code that is meant for a library aborts when an allocation fails. */
#include "work.h"

static bool index_build(void **codes)
{
    if (!failed(cudaMalloc(codes, BYTES))) /* shows: aborted */
        return true;
    if (!FIXED)
        abort();
    return false;
}

int main(void)
{
    void *codes;

    return index_build(&codes) ? 0 : 1;
}
