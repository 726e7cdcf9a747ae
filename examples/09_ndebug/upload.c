/* The copy is checked by assert(), so the build that is tested checks it and the build that is
 * shipped does not. Sweep the one that you ship:
 *
 *   gpufault sweep -- ./upload_debug        no finding
 *   gpufault sweep -- ./upload_release      the copy's failure is ignored
 */
#include <cuda_runtime_api.h>
#include <gpufault/check.h>

#include <assert.h>
#include <stdio.h>

int main(void)
{
    static const float weights[256] = {1, 2, 3};
    void *on_device;

    GF_CHECK_EXIT(cudaMalloc(&on_device, sizeof weights));

    cudaError_t status = cudaMemcpy(on_device, weights, sizeof weights, cudaMemcpyHostToDevice);

    assert(status == cudaSuccess);
    (void)status;
    puts("uploaded");
    GF_CHECK_LOG(cudaFree(on_device));
    return 0;
}
