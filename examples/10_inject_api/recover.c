/* The C API with no framework: lose the context, see where, reset, and get a right result. */
#include <cuda_runtime_api.h>
#include <gpufault/inject.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The code under test. */
static cudaError_t round_trip(void *device, int value, int *result)
{
    cudaError_t status = cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);

    return status ? status : cudaMemcpy(result, device, sizeof value, cudaMemcpyDeviceToHost);
}

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    struct gf_fault fault;
    void *device = nullptr;
    int result = 0;

    /* Before the first GPU call, this also chooses the simulated device if there is no GPU. */
    gf_reset();
    require(gf_arm("@runtime:2:cudaErrorIllegalAddress"), gf_error());

    gf_pause();
    require(cudaMalloc(&device, sizeof result) == cudaSuccess, "set-up is not counted");
    gf_resume();

    require(round_trip(device, 7, &result) == cudaErrorIllegalAddress, "the error is passed on");
    require(gf_fired_fault(0, &fault), "the fault fired");
    printf("call %" PRIu64 ", %s in %s, failed with %s\n", fault.call, fault.function, fault.where,
           fault.error_name);
    require(cudaDeviceSynchronize() == cudaErrorIllegalAddress, "the context is lost");

    gf_reset();
    require(round_trip(device, 42, &result) == cudaSuccess && result == 42, "the device works");
    require(gf_calls("cudaMemcpy") == 2, "there is one copy each way");
    require(gf_live_resources() == 1, "the buffer is live");
    printf("live: %s\n", gf_live_resource(0));
    require(cudaFree(device) == cudaSuccess && gf_live_resources() == 0, "nothing is left");
    return EXIT_SUCCESS;
}
