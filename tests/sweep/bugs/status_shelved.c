/* A status goes into a variable that nobody reads, and the wrong data changes the program's course.
 */
#include "work.h"

int main(void)
{
    int steps = 0;
    void *values;

    must(cudaMalloc(&values, BYTES));
    must(cudaMemset(values, 1, BYTES));

    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores)
    cudaError_t status = cudaMemcpy(&steps, values, 1, cudaMemcpyDeviceToHost); /* shows: ignored */

#if FIXED
    must(status);
#endif
    if (steps > 0)
        must(cudaMemset(values, 0, BYTES));
    status = cudaMemset(values, 2, BYTES);
    must(status);
    return 0;
}
