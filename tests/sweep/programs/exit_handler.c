/* Its exit handler ends in a jump to a GPU function, as NVRTC's own does. */
#include "work.h"

static void restore_limit(void)
{
    cudaDeviceSetLimit(cudaLimitStackSize, BYTES);
}

int main(void)
{
    must(cudaSetDevice(0));
    return atexit(restore_limit);
}
