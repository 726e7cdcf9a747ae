/* "Not ready" is taken for a failure. */
#include "work.h"

#include <unistd.h>

int main(void)
{
    void *values;

    must(cudaMalloc(&values, BYTES));
    launch_fill(values, 0);
    must(cudaGetLastError());
    usleep(100 * 1000); /* which is enough on the author's machine */

    cudaError_t status = cudaStreamQuery(0); /* shows: normal-status */

    must(status == cudaErrorNotReady && FIXED ? cudaStreamSynchronize(0) : status);
    return 0;
}
