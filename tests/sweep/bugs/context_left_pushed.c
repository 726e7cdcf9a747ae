/* One helper returns with a context still pushed, and another pops its caller's. */
#include "work.h"

#include <cuda.h>

[[gnu::noinline]] bool fill_in(CUcontext context, void *values)
{
    CUcontext old;

    if (failed((cudaError_t)cuCtxPushCurrent(context)))
        return false;

    bool has_failed = failed(cudaMemset(values, 0, BYTES)); /* shows: unbalanced */

    if (has_failed && !FIXED)
        return false;
    cuCtxPopCurrent(&old);
    return !has_failed;
}

[[gnu::noinline]] bool clear_in(CUcontext context, void *values)
{
    CUcontext old;

    if (failed((cudaError_t)cuCtxPushCurrent(context)))
        return false;

    bool has_failed = failed(cudaMemset(values, 1, BYTES)); /* shows: unbalanced */

    if (has_failed && !FIXED)
        cuCtxPopCurrent(&old);
    cuCtxPopCurrent(&old);
    return !has_failed;
}

int main(void)
{
    CUcontext context;
    void *values;

    must(cudaMalloc(&values, BYTES));
    must((cudaError_t)cuCtxGetCurrent(&context));
    return !fill_in(context, values) || !clear_in(context, values);
}
