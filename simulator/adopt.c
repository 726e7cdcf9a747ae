/* Makes stand-ins for what a real device made. */
#include "cuda/events.h"
#include "cuda/graph.h"
#include "cuda/kernel.h"
#include "cuda/pools.h"
#include "libraries/handle.h"
#include "simulator.h"
#include "state/adoption.h"
#include "state/monitor.h"

void simulator_adopt_thread(int device)
{
    monitor_enter();
    adoption_begin();
    context_initialise_driver();
    if (device_exists(device))
        host_thread_self()->context = context_activate(device);
    monitor_leave();
}

static void adopt_memory(const struct simulator_resource *resource, enum memory_kind kind,
                         struct context *context)
{
    uint64_t size = resource->size_bytes;
    struct block *block = size ? block_create_at(resource->handle, size, kind, context) : nullptr;

    if (!block)
        return;
    block->adopted = true;
    if (kind == MEMORY_DEVICE) {
        block->storage = storage_create(context->device, size);
        storage_charge(block->storage);
    }
}

/* NULL for a kind that is not adopted. */
static struct object *stand_in(enum resource_kind kind, uint64_t handle, struct context *context)
{
    switch (kind) {
    case RESOURCE_STREAM:
        return &stream_create(handle, context, STREAM_NON_BLOCKING)->object;
    case RESOURCE_EVENT:
        return event_create(handle, context, 0);
    case RESOURCE_GRAPH:
    case RESOURCE_GRAPH_EXEC:
        return &graph_create(handle, kind)->object;
    case RESOURCE_MODULE:
        return &gpu_module_create(handle, context)->object;
    case RESOURCE_HANDLE:
    case RESOURCE_PLAN:
        return object_create_as(handle, kind, sizeof(struct library_handle), nullptr);
    case RESOURCE_TEXTURE:
    case RESOURCE_SURFACE:
        return object_create_as(handle, kind, sizeof(struct object), context);
    case RESOURCE_POOL:
        return &pool_create(handle, context->device)->object;
    default:
        return nullptr;
    }
}

static void adopt(const struct simulator_resource *resource, struct context *context)
{
    struct object *object;

    switch (resource->kind) {
    case RESOURCE_DEVICE_MEMORY:
        adopt_memory(resource, resource->managed ? MEMORY_MANAGED : MEMORY_DEVICE, context);
        break;
    case RESOURCE_PINNED_MEMORY:
        adopt_memory(resource, MEMORY_PINNED, context);
        break;
    case RESOURCE_REGISTERED_MEMORY:
        adopt_memory(resource, MEMORY_REGISTERED, context);
        break;
    case RESOURCE_ADDRESS_RANGE:
        adopt_memory(resource, MEMORY_RESERVED, context);
        break;
    default:
        object = stand_in(resource->kind, resource->handle, context);
        if (object)
            object->adopted = true;
    }
}

void simulator_adopt(const struct simulator_resource *resource)
{
    monitor_enter();
    if (resource->handle)
        adopt(resource, context_activate(device_exists(resource->device) ? resource->device : 0));
    monitor_leave();
}
