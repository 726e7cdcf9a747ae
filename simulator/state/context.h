/* Devices, and the contexts on them. The runtime uses each device's primary context. */
#pragma once

#include "request.h"
#include "state/devices.h"
#include "state/host_thread.h"
#include "state/object.h"

constexpr int CONTEXT_LIMITS = 8;

/* Never freed, so that threads and work may point to one after it has ended. */
struct context {
    struct object object;
    int device;
    bool is_primary;
    bool is_active;
    unsigned retains;
    unsigned flags;
    unsigned cache_config;
    unsigned shared_config;
    uint64_t peers; /* a bit for each device whose memory it may access */
    uint64_t limits[CONTEXT_LIMITS];
    uint64_t heap_bytes; /* that its kernels have allocated */
    int failure;         /* the status with which a kernel has lost it, or 0 */
    bool is_failure_known;
    struct stream *legacy_stream; /* made at first use */
    LIST_HEAD(, object) objects;
    LIST_HEAD(, block) blocks;
};

struct context *context_create(int device);

/* The device's primary context, which may be inactive. */
struct context *context_primary(int device);

/* The same, made active. */
struct context *context_activate(int device);

/* Drops the context's work, memory and objects, and leaves it inactive. */
void context_end(struct context *context);

/* The one that the call's work would go to. It makes none, so it may be NULL. */
struct context *context_in_use(const struct request *request);

void context_initialise_driver(void);

/* Fails a driver call before cuInit. Any other library's call initialises the driver. */
int context_require_driver(const struct request *request);

/* Fills `request->context`. Only the driver's calls can lack one, unless they name a stream. */
int context_require(struct request *request);
