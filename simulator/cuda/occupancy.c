/* Questions about how many blocks run at once, by which programs choose the shape of a launch. */
#include "cuda/card.h"
#include "cuda/kernel.h"
#include "state/storage.h"

int model_occupancy(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find_prepared(request, argument(request, 1), &status);

    if (!kernel)
        return status;
    if (argument_int(request, 2) <= 0)
        return INVALID_VALUE;
    return reply(request, 0, kernel_occupancy(kernel, argument(request, 2), argument(request, 3)));
}

int model_occupancy_shared(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find_prepared(request, argument(request, 1), &status);
    int blocks = argument_int(request, 2);
    int bytes;

    if (!kernel)
        return status;
    if (blocks <= 0 || blocks > kernel_occupancy(kernel, argument(request, 3), 0))
        return INVALID_VALUE;
    bytes = CARD_PROCESSOR_SHARED_BYTES / blocks - CARD_BLOCK_SHARED_RESERVED_BYTES;
    return reply(request, 0, least(bytes, kernel_max_shared_bytes(kernel)));
}

int model_occupancy_block_size(struct request *request)
{
    int status;
    const struct kernel *kernel = kernel_find_prepared(request, argument(request, 2), &status);
    int limit = argument_int(request, 5);

    if (!kernel)
        return status;
    /* The program's function from block size to shared memory cannot be called in the monitor. */
    if (argument(request, 3))
        return UNMODELLED;

    uint32_t threads = least(limit > 0 ? limit : CARD_BLOCK_THREADS, kernel_max_threads(kernel));

    status = reply(request, 0,
                   CARD_PROCESSORS * kernel_occupancy(kernel, threads, argument(request, 4)));
    return status ? status : reply(request, 1, threads);
}
