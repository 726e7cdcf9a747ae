/* An early return between the beginning and the end of a capture. */
#include "work.h"

static bool capture(cudaStream_t stream, void *values, cudaGraph_t *graph)
{
    if (failed(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)))
        return false;

    bool has_failed = failed(cudaMemsetAsync(values, 0, BYTES, stream)); /* shows: unbalanced */

    if (has_failed && !FIXED)
        return false;
    return !failed(cudaStreamEndCapture(stream, graph)) && !has_failed;
}

int main(void)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    void *values;

    must(cudaStreamCreate(&stream));
    must(cudaMalloc(&values, BYTES));
    return capture(stream, values, &graph) ? 0 : 1;
}
