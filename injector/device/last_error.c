#include "device/last_error.h"

#include "base/process.h"
#include "device/device.h"
#include "intercept/modules.h"
#include "intercept/routes.h"

#include <pthread.h>
#include <stdlib.h>

struct slots {
    unsigned generation;
    int errors[CALL_MAX_COPIES];
};

static atomic_uint generation;
static atomic_bool is_used[CALL_MAX_COPIES];
static pthread_key_t key;
static thread_local const struct site *origin;

static void create_key(void)
{
    pthread_key_create(&key, free);
}

static struct slots *own_slots(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, create_key);

    struct slots *slots = pthread_getspecific(key);

    if (!slots)
        pthread_setspecific(key, slots = process_allocate(sizeof *slots));
    if (slots->generation != generation)
        *slots = (struct slots){.generation = generation};
    return slots;
}

static void keep(const struct module *runtime, int status)
{
    routes_watch(WATCH_LAST_ERROR);
    own_slots()->errors[runtime->copy] = status;
}

void last_error_set(const struct module *runtime, int status)
{
    DEVICE_ASK(runtime, FN_cudaGetLastError, 0);
    keep(runtime, status);
}

void last_error_set_aside(const struct module *runtime)
{
    int real = DEVICE_ASK(runtime, FN_cudaGetLastError, 0);

    if (real > 0)
        keep(runtime, real);
}

int last_error_merge(const struct call *call, int real)
{
    if (!routes_watches(WATCH_LAST_ERROR))
        return real;

    int *injected = &own_slots()->errors[call->copy];
    int status = real ? real : *injected;

    if (call->symbol->function == FN_cudaGetLastError)
        *injected = 0;
    return status;
}

void last_error_note_use(unsigned copy)
{
    if (!atomic_load_explicit(&is_used[copy], memory_order_relaxed))
        is_used[copy] = true;
}

void last_error_note_failure(const struct invocation *invocation)
{
    origin = invocation->site;
}

const struct site *last_error_origin(void)
{
    return origin;
}

static bool is_runtime_in_use(const struct module *module)
{
    return is_used[module->copy] && module->has_library[LIBRARY_RUNTIME];
}

void last_error_set_all_aside(void)
{
    modules_scan();
    FOR_EACH_MODULE (module)
        if (is_runtime_in_use(module))
            last_error_set_aside(module);
}

/* Asks each copy of the runtime that is in use, and returns the first error. */
static int ask_all(enum function_id question)
{
    int found = 0;

    modules_scan();
    FOR_EACH_MODULE (module) {
        if (!is_runtime_in_use(module))
            continue;

        int real = DEVICE_ASK(module, question, 0);

        if (found == 0)
            found = real > 0 ? real : own_slots()->errors[module->copy];
    }
    return found;
}

int last_error_peek(void)
{
    return ask_all(FN_cudaPeekAtLastError);
}

void last_error_reset(void)
{
    generation++;
    ask_all(FN_cudaGetLastError);
}
