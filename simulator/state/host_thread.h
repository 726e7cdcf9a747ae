/* What CUDA and NCCL keep for each of the program's threads. */
#pragma once

#include "simulator.h"
#include "state/handle_list.h"

struct host_thread {
    uint64_t id;
    struct context *context;        /* the current one, or NULL */
    struct handle_list pushed;      /* the contexts beneath it */
    struct handle_list own_streams; /* its per-thread default streams */
    struct nccl_group *group;       /* NULL outside an NCCL group */
    const void *binary;             /* the fat binary that it has just registered */
    int capture_mode;
    bool is_in_call, is_in_callback;
    int rounds_lived; /* of thread-specific destructors */
    uint16_t last_errors[CALL_MAX_COPIES];
};

void host_thread_start(void);

/* The calling thread's state, made at first use and freed when the thread ends. */
struct host_thread *host_thread_self(void);
