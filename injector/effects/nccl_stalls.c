#include "effects/nccl_stalls.h"

#include "base/lock.h"
#include "base/process.h"
#include "device/device.h"
#include "effects/nccl_gate.h"
#include "intercept/routes.h"

#include <stdlib.h>
#include <time.h>

struct stall {
    _Atomic uint32_t serial; /* 0 once it has ended */
    uint64_t communicator;
    int error;
};

/* Under LOCK_STALLS. Each has the gate of its own index. */
static struct stall stalls[NCCL_GATE_COUNT];
static atomic_uint stall_limit;

/* Returns its serial. */
static uint32_t add(uint64_t communicator, int error, unsigned *place)
{
    static uint32_t last_serial;
    unsigned index = 0;

    routes_watch(WATCH_ALL);
    lock_take(LOCK_STALLS);
    while (index < stall_limit && stalls[index].serial)
        index++;
    if (index == NCCL_GATE_COUNT)
        process_fail(&(struct error){"too many NCCL faults are waiting for ncclCommAbort"});

    uint32_t serial = ++last_serial;

    stalls[index].communicator = communicator;
    stalls[index].error = error;
    stalls[index].serial = serial;
    if (index == stall_limit)
        stall_limit++;
    lock_release(LOCK_STALLS);
    *place = index;
    return serial;
}

int nccl_stalls_error(uint64_t communicator)
{
    int error = 0;

    if (stall_limit == 0)
        return 0;
    lock_take(LOCK_STALLS);
    for (unsigned index = 0; index < stall_limit && !error; index++)
        if (stalls[index].serial && stalls[index].communicator == communicator)
            error = stalls[index].error;
    lock_release(LOCK_STALLS);
    return error;
}

void nccl_stalls_set_error(uint64_t communicator, int error)
{
    if (!nccl_stalls_error(communicator))
        add(communicator, error, &(unsigned){});
}

static void end_all(void)
{
    nccl_stalls_end(0);
}

bool nccl_stalls_hold_stream(uint64_t communicator, int device, uint64_t stream)
{
    static atomic_bool ends_at_exit;
    unsigned gate;
    uint32_t serial = add(communicator, 0, &gate);

    /* A real driver kills a kernel that is still running at exit, but it need not end our wait. */
    if (!device_is_simulated() && !atomic_exchange(&ends_at_exit, true))
        atexit(end_all);
    return nccl_gate_close(gate, serial, device, stream) == 0;
}

void nccl_stalls_hold_thread(uint64_t communicator)
{
    unsigned index;
    uint32_t serial = add(communicator, 0, &index);

    while (stalls[index].serial == serial)
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, nullptr);
}

void nccl_stalls_end(uint64_t communicator)
{
    lock_take(LOCK_STALLS);
    for (unsigned index = 0; index < stall_limit; index++) {
        struct stall *stall = &stalls[index];

        if (!stall->serial ||
            (communicator && stall->communicator && stall->communicator != communicator))
            continue;
        nccl_gate_open(index, stall->serial);
        stall->serial = 0;
    }
    while (stall_limit > 0 && stalls[stall_limit - 1].serial == 0)
        stall_limit--;
    lock_release(LOCK_STALLS);
}
