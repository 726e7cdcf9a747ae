/* Passes only if a wait gives the error that it expects, which no clean run does. */
#include "work.h"

int main(void)
{
    cudaError_t status = cudaDeviceSynchronize();

    puts("the device has finished");
    return status == cudaErrorAssert ? 0 : 1;
}
