/* What follows a failure, and how long things live. */
#include "probe.h"

PROBE(kernel_parameters)
{
    CUfunction function = nullptr;

    cudaGetFuncBySymbol(&function, kernel_of_three);
    for (size_t index = 0; index < 4; index++) {
        size_t offset = 0;
        size_t size = 0;

        SHOW_BOTH(cuFuncGetParamInfo(function, index, &offset, &size), offset);
        SHOW(size);
    }
    SHOW(cudaGetLastError());
}
