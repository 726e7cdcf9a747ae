#include "state/host_thread.h"

#include "state/monitor.h"
#include "state/object.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static thread_local struct host_thread *self __attribute__((tls_model("initial-exec")));
static pthread_key_t ending;

static void end_thread(void *state)
{
    struct host_thread *thread = state;
    struct handle_list *streams = &thread->own_streams;

    /* The program's own destructors may still call CUDA on this thread: let them go first. */
    if (thread->rounds_lived++ < PTHREAD_DESTRUCTOR_ITERATIONS - 2) {
        pthread_setspecific(ending, thread);
        return;
    }
    monitor_enter();
    for (size_t index = 0; index < streams->count; index++)
        object_destroy_handle(streams->items[index], RESOURCE_STREAM);
    monitor_leave();
    handle_list_clear(streams);
    handle_list_clear(&thread->pushed);
    free(thread);
    self = nullptr;
}

void host_thread_start(void)
{
    if (pthread_key_create(&ending, end_thread) != 0)
        monitor_give_up("a thread-specific key");
}

struct host_thread *host_thread_self(void)
{
    static atomic_uint_fast64_t last_id;

    if (!self) {
        self = heap_zeroed(sizeof *self);
        self->id = ++last_id;
        pthread_setspecific(ending, self);
    }
    return self;
}
