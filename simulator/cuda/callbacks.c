/* Host functions in a stream. As on hardware they run one at a time on another thread, so one may
 * wait for the thread that queued it. */
#include "cuda/capture.h"
#include "cuda/graph.h"
#include "cuda/structs.h"
#include "state/monitor.h"
#include "state/stream.h"

struct host_work {
    struct work work;
    struct host_parameters host;
    void (*callback)(void *stream, int status, void *data); /* instead of host.function */
    void *stream;
    int status;
    uint64_t turn; /* 0 until it starts */
};

static struct {
    struct host_work current;
    bool has_begun;
    unsigned generation; /* of the process in which its thread runs; 0 when there is none */
    uint64_t finished_turns;
} runner;

static void *run_current(void *unused)
{
    struct host_work current;

    host_thread_self()->is_in_callback = true;
    monitor_enter();
    current = runner.current;
    runner.has_begun = true;
    monitor_leave();
    if (current.callback)
        current.callback(current.stream, current.status, current.host.data);
    else
        current.host.function(current.host.data);
    monitor_enter();
    runner.generation = 0;
    runner.finished_turns = current.turn;
    queue_advance();
    monitor_leave();
    return unused;
}

static void start_thread(void)
{
    runner.has_begun = false;
    runner.generation = monitor_generation();
    monitor_spawn(run_current, nullptr);
}

/* A fork leaves the thread behind. The function runs here too, unless it had already begun. */
static void recover_from_fork(void)
{
    if (!runner.generation || runner.generation == monitor_generation())
        return;
    if (runner.has_begun) {
        runner.generation = 0;
        runner.finished_turns = runner.current.turn;
    } else {
        start_thread();
    }
}

static bool run(struct work *work)
{
    struct host_work *host = (struct host_work *)work;

    recover_from_fork();
    if (!host->turn && !host->callback && queue_failure())
        return true;
    if (!host->turn && !runner.generation) {
        host->status = queue_failure();
        host->turn = runner.finished_turns + 1;
        runner.current = *host;
        start_thread();
    }
    return host->turn && host->turn <= runner.finished_turns;
}

static struct host_work host_work(struct host_parameters host)
{
    return (struct host_work){{run, sizeof(struct host_work), VALUE_cudaGraphNodeTypeHost},
                              .host = host};
}

int model_host_function(struct request *request)
{
    struct host_work work = host_work((struct host_parameters){
        (void (*)(void *))argument(request, 1), argument_pointer(request, 2)});

    return work.host.function ? stream_submit(request->stream, &work.work) : INVALID_VALUE;
}

int model_stream_callback(struct request *request)
{
    struct host_work work =
        host_work((struct host_parameters){.data = argument_pointer(request, 2)});

    if (!argument(request, 1) || argument(request, 3))
        return INVALID_VALUE;
    if (request->stream->capture)
        return capture_fail(request->stream, STATUS_cudaErrorStreamCaptureUnsupported);
    work.callback = (void (*)(void *, int, void *))argument(request, 1);
    work.stream = argument_pointer(request, 0);
    return stream_submit(request->stream, &work.work);
}

int model_host_node(struct request *request)
{
    const struct host_parameters *host = argument_pointer(request, node_first_parameter(request));
    struct host_work work;

    if (!host || !host->function)
        return INVALID_VALUE;
    work = host_work(*host);
    return node_place(request, &work.work);
}
