/* Work that writes a word of memory, or waits for one to change. */
#include "request.h"
#include "state/blocks.h"
#include "state/bytes.h"
#include "state/monitor.h"
#include "state/stream.h"

#include <unistd.h>

enum comparison { AT_LEAST, EQUAL, ANY_SET, ANY_CLEAR };

struct value_work {
    struct work work;
    uint64_t address, value;
    unsigned size;
    enum comparison comparison;
};

static unsigned watcher_generation; /* of the process in which its thread runs, or 0 */
static bool is_awaited;

/* Nothing tells when the host or a kernel writes the word, so this looks again, ever less often. */
static void *watch(void *unused)
{
    constexpr unsigned LONGEST_US = 10000;

    monitor_enter();
    for (unsigned pause_us = 100; is_awaited; pause_us = least(2UL * pause_us, LONGEST_US)) {
        monitor_leave();
        usleep(pause_us);
        monitor_enter();
        is_awaited = false;
        queue_advance();
    }
    watcher_generation = 0;
    monitor_leave();
    return unused;
}

static bool holds(const struct value_work *wait)
{
    unsigned spare_bits = 64 - 8 * wait->size;
    uint64_t word = 0;

    bytes_read(&word, wait->address, wait->size);
    switch (wait->comparison) {
    case AT_LEAST:
        return (int64_t)((word - wait->value) << spare_bits) >= 0;
    case EQUAL:
        return word == wait->value;
    case ANY_SET:
        return word & wait->value;
    default:
        return ~(word | wait->value) << spare_bits;
    }
}

static bool has_memory(const struct value_work *work)
{
    return block_classify(work->address, work->size) > MEMORY_PAGEABLE;
}

static bool run_wait(struct work *work)
{
    const struct value_work *wait = (struct value_work *)work;

    if (!has_memory(wait) || holds(wait))
        return true;
    is_awaited = true;
    if (watcher_generation != monitor_generation())
        monitor_spawn(watch, nullptr);
    watcher_generation = monitor_generation();
    return false;
}

static bool run_write(struct work *work)
{
    const struct value_work *write = (struct value_work *)work;

    if (has_memory(write))
        bytes_write(write->address, &write->value, write->size);
    queue_nudge();
    return true;
}

int model_stream_value(struct request *request)
{
    bool is_wait = strstr(function_name(call_function(request->call)), "Wait");
    struct value_work work = {
        {is_wait ? run_wait : run_write, sizeof work, VALUE_cudaGraphNodeTypeKernel},
        .address = argument(request, 1),
        .value = argument(request, 2),
        .size = request_parameter(request, 2)->size,
        .comparison = argument(request, 3) & ANY_CLEAR};

    if (work.address % work.size || !has_memory(&work))
        return INVALID_VALUE;
    return stream_submit(request->stream, &work.work);
}
