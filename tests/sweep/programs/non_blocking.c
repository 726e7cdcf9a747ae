/* non_blocking BLOCKING CAREFUL: reduces alone and in a group. Unless it is careful, it takes
 * ncclInProgress from those for a failure. */
#include "work.h"

#include <nccl.h>

static ncclComm_t communicator;
static bool is_careful;

static void finish(ncclResult_t status, bool may_be_in_progress)
{
    while (status == ncclInProgress && may_be_in_progress)
        if (ncclCommGetAsyncError(communicator, &status) != ncclSuccess)
            break;
    if (status != ncclSuccess) {
        fprintf(stderr, "NCCL error: %s\n", ncclGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    ncclUniqueId id;
    void *values;

    if (argc != 3)
        return 2;
    config.blocking = *argv[1] == '1';
    is_careful = *argv[2] == '1';
    must(cudaMalloc(&values, BYTES));
    finish(ncclGetUniqueId(&id), false);
    finish(ncclCommInitRankConfig(&communicator, 1, id, 0, &config), true);
    finish(ncclAllReduce(values, values, COUNT, ncclFloat, ncclSum, communicator, 0), is_careful);
    finish(ncclGroupStart(), false);
    finish(ncclGroupStart(), false);
    finish(ncclBroadcast(values, values, COUNT, ncclFloat, 0, communicator, 0), false);
    finish(ncclGroupEnd(), false);
    finish(ncclGroupEnd(), is_careful);
    return 0;
}
