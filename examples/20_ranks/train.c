/* Four ranks sum their gradients. Every call is checked, and a rank that fails says so and exits.
 * A sweep fails one rank at a time, and shows what becomes of the others:
 *
 *   gpufault sweep -- ./train_hangs     they wait in the all-reduce for ever
 *   gpufault sweep -- ./train_polls     they poll for an error, abort, and exit
 *
 * An argument sets the number of ranks. */
#include "job.h"

#include <gpufault/check.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

constexpr int STEPS = 2;
constexpr int GRADIENT_COUNT = 1024;
constexpr int POLL_INTERVAL_US = 1000;
constexpr int POLL_LIMIT = 5000;

#ifdef POLLS
/* A peer that has exited shows as an asynchronous error. One that is only stuck never does. */
static bool wait_for_peers(ncclComm_t communicator, cudaStream_t stream)
{
    for (int polls = 0; polls < POLL_LIMIT; polls++) {
        cudaError_t progress = cudaStreamQuery(stream);
        ncclResult_t peers;

        GF_CHECK_RETURN(false, ncclCommGetAsyncError(communicator, &peers));
        GF_CHECK_RETURN(false, peers);
        if (progress != cudaErrorNotReady)
            return GF_CHECK_LOG(progress);
        usleep(POLL_INTERVAL_US);
    }
    fputs("the other ranks do not answer\n", stderr);
    return false;
}
#else
static bool wait_for_peers(ncclComm_t, cudaStream_t stream)
{
    return GF_CHECK_LOG(cudaStreamSynchronize(stream));
}
#endif

static bool step(ncclComm_t communicator, cudaStream_t stream, void *gradients)
{
    GF_CHECK_RETURN(false, cudaMemsetAsync(gradients, 0, GRADIENT_COUNT * sizeof(float), stream));
    GF_CHECK_RETURN(false, ncclAllReduce(gradients, gradients, GRADIENT_COUNT, ncclFloat, ncclSum,
                                         communicator, stream));
    return wait_for_peers(communicator, stream);
}

int main(int argc, char **argv)
{
    ncclComm_t communicator = job_join(argv, argc > 1 ? (int)strtol(argv[1], nullptr, 10) : 4);
    cudaStream_t stream;
    void *gradients;

    GF_CHECK_GOTO(failed, cudaStreamCreate(&stream));
    GF_CHECK_GOTO(failed, cudaMalloc(&gradients, GRADIENT_COUNT * sizeof(float)));
    for (int done = 0; done < STEPS; done++)
        if (!step(communicator, stream, gradients))
            goto failed;
    GF_CHECK_LOG(ncclCommDestroy(communicator));
    puts("trained");
    return EXIT_SUCCESS;

failed:
#ifdef POLLS
    GF_CHECK_LOG(ncclCommAbort(communicator));
#endif
    return EXIT_FAILURE;
}
