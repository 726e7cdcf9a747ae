/* Uses only the driver, and ends with a call that the simulated device does not model. */
#include <cuda.h>
#include <stdio.h>

int main(void)
{
    CUcontext context;
    CUdeviceptr address;
    CUipcMemHandle handle;
    int status = cuInit(0);

    if (status || cuCtxCreate(&context, nullptr, 0, 0) || cuMemAlloc(&address, 4)) {
        printf("cannot start: %d\n", status);
        return 1;
    }
    printf("sharing: %d\n", cuIpcGetMemHandle(&handle, address));
    return 0;
}
