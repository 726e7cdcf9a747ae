#include "effects/nccl_gate.h"

#include "base/process.h"
#include "catalog_layouts.h"
#include "device/device.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

constexpr size_t GATES_BYTES = NCCL_GATE_COUNT * sizeof(uint32_t);

/* Pages of their own, which the device reads. */
static _Atomic uint32_t *gates;

static void map_gates(void)
{
    gates = mmap(nullptr, GATES_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (gates == MAP_FAILED)
        process_fail(&(struct error){"out of memory"});
}

static _Atomic uint32_t *gate_word(unsigned gate)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, map_gates);
    return &gates[gate];
}

/* By the symbol's name, because device_ask() takes a function's oldest form, and a real driver has
 * retired those of these functions. */
static int ask_driver(const char *name, const uint64_t words[CALL_MAX_WORDS])
{
    const struct symbol *symbol = catalog_find_symbol(name, CUDA_13);
    const struct module *driver = device_driver();

    if (device_is_simulated())
        return device_ask(nullptr, symbol->function, words, symbol->parameter_count);
    for (size_t index = 0; driver && index < driver->entry_count; index++)
        if (driver->entries[index].symbol == symbol && !driver->entries[index].problem)
            return (int)hook_forward(&driver->entries[index].hook, words);
    return -1;
}

#define ASK(name, ...) ask_driver(#name, (const uint64_t[CALL_MAX_WORDS]){__VA_ARGS__})

static int queue_wait(uintptr_t word, uint32_t serial, uint64_t stream)
{
    constexpr int PORTABLE_AND_MAPPED = 3;
    int mode = VALUE_cudaStreamCaptureModeRelaxed;

    /* A capture would forbid the registration. It is repeated because a reset undoes it. */
    ASK(cuThreadExchangeStreamCaptureMode, (uintptr_t)&mode);
    ASK(cuMemHostRegister_v2, (uintptr_t)gates, GATES_BYTES, PORTABLE_AND_MAPPED);
    ASK(cuThreadExchangeStreamCaptureMode, (uintptr_t)&mode);
    return ASK(cuStreamWaitValue32_v2, stream, word, serial);
}

int nccl_gate_close(unsigned gate, uint32_t serial, int device, uint64_t stream)
{
    uint64_t context = 0;
    int status = ASK(cuDevicePrimaryCtxRetain, (uintptr_t)&context, device);

    if (status)
        return status;
    /* NCCL works on the communicator's device, whichever is current. */
    ASK(cuCtxPushCurrent_v2, context);
    status = queue_wait((uintptr_t)gate_word(gate), serial, stream);
    ASK(cuCtxPopCurrent_v2, (uintptr_t)&context);
    ASK(cuDevicePrimaryCtxRelease_v2, device);
    return status;
}

void nccl_gate_open(unsigned gate, uint32_t serial)
{
    *gate_word(gate) = serial;
}
