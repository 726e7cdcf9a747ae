#include "cuda/pools.h"

#include "cuda/allocations.h"
#include "cuda/capture.h"
#include "cuda/graph.h"
#include "cuda/structs.h"
#include "state/stream.h"

/* A pool takes memory from the device in steps of this size. */
constexpr int POOL_STEP_BYTES = 32 << 20;

struct memory_work {
    struct work work;
    uint64_t address;
};

/* Each device's pools, by handle. That of its graphs is only an account. */
static struct {
    uint64_t by_default, current, of_graphs;
} device_pools[SIMULATOR_MAX_DEVICES];

struct pool *pool_create(uint64_t handle, int device)
{
    struct pool *pool = object_create_as(handle, RESOURCE_POOL, sizeof *pool, nullptr);

    pool->device = device;
    pool->attributes[VALUE_cudaMemPoolReuseFollowEventDependencies] = 1;
    pool->attributes[VALUE_cudaMemPoolReuseAllowOpportunistic] = 1;
    pool->attributes[VALUE_cudaMemPoolReuseAllowInternalDependencies] = 1;
    return pool;
}

static struct pool *lasting_pool(uint64_t *handle, int device)
{
    if (!*handle)
        *handle = pool_create(0, device)->object.handle;
    return object_find(*handle, RESOURCE_POOL);
}

static struct pool *default_pool(int device)
{
    return lasting_pool(&device_pools[device].by_default, device);
}

static struct pool *graph_pool(int device)
{
    return lasting_pool(&device_pools[device].of_graphs, device);
}

static struct pool *current_pool(int device)
{
    struct pool *pool = object_find(device_pools[device].current, RESOURCE_POOL);

    return pool ? pool : default_pool(device);
}

static void account(uint64_t handle, uint64_t change)
{
    struct pool *pool = object_find(handle, RESOURCE_POOL);
    uint64_t *figures = pool ? pool->attributes : nullptr;
    uint64_t used;

    if (!figures)
        return;
    used = figures[VALUE_cudaMemPoolAttrUsedMemCurrent] += change;
    figures[VALUE_cudaMemPoolAttrReservedMemCurrent] = rounded_up(used, POOL_STEP_BYTES);
    if (used > figures[VALUE_cudaMemPoolAttrUsedMemHigh]) {
        figures[VALUE_cudaMemPoolAttrUsedMemHigh] = used;
        figures[VALUE_cudaMemPoolAttrReservedMemHigh] = rounded_up(used, POOL_STEP_BYTES);
    }
}

void pool_note_release(const struct block *block)
{
    if (block->owner && (!block->of_graph || block->storage->charged_bytes))
        account(block->owner, -block->size);
}

int model_pool_create(struct request *request)
{
    const struct allocation_properties *properties = argument_pointer(request, 1);
    struct pool *pool;

    if (!argument(request, 0) || !properties || !properties->type)
        return INVALID_VALUE;
    if (properties->location.type != VALUE_cudaMemLocationTypeDevice || properties->handle_types)
        return UNMODELLED;
    if (!device_exists(properties->location.id))
        return INVALID_VALUE;
    pool = pool_create(0, properties->location.id);
    return reply(request, 0, pool->object.handle);
}

int model_pool_destroy(struct request *request)
{
    struct pool *pool = object_find(argument(request, 0), RESOURCE_POOL);

    if (!pool || pool->object.handle == device_pools[pool->device].by_default)
        return INVALID_VALUE;
    object_destroy(pool);
    return 0;
}

/* The device is an ordinal in the older calls, and a location in those of CUDA 13. Returns -1 if
 * there is no such device. */
static int device_argument(const struct request *request, unsigned index)
{
    const struct location *location = argument_pointer(request, index);
    int device = -1;

    if (request_parameter(request, index)->kind == PARAMETER_INTEGER)
        device = argument_int(request, index);
    else if (location && location->type == VALUE_cudaMemLocationTypeDevice)
        device = location->id;
    return device_exists(device) ? device : -1;
}

int model_pool_default(struct request *request)
{
    int device = device_argument(request, 1);

    return device < 0 ? INVALID_DEVICE : reply(request, 0, default_pool(device)->object.handle);
}

int model_pool_current(struct request *request)
{
    int device = device_argument(request, 1);

    return device < 0 ? INVALID_DEVICE : reply(request, 0, current_pool(device)->object.handle);
}

int model_pool_select(struct request *request)
{
    const struct pool *pool =
        object_find(argument(request, argument_count(request) - 1), RESOURCE_POOL);
    int device = device_argument(request, 0);

    if (device < 0 || !pool || pool->device != device)
        return INVALID_VALUE;
    device_pools[device].current = pool->object.handle;
    return 0;
}

int model_pool_checked(struct request *request)
{
    return object_find(argument(request, 0), RESOURCE_POOL) ? 0 : INVALID_VALUE;
}

static int exchange_attribute(struct request *request, struct pool *pool, uint64_t attribute,
                              bool is_setter)
{
    size_t size =
        attribute < VALUE_cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(uint64_t);

    if (!pool || !attribute || attribute >= POOL_ATTRIBUTES || !argument(request, 2))
        return INVALID_VALUE;
    if (!is_setter)
        return reply_bytes(request, 2, &pool->attributes[attribute], size);
    if (attribute == VALUE_cudaMemPoolAttrReservedMemCurrent ||
        attribute == VALUE_cudaMemPoolAttrUsedMemCurrent)
        return INVALID_VALUE;
    memcpy(&pool->attributes[attribute], argument_pointer(request, 2), size);
    return 0;
}

int model_pool_attribute(struct request *request)
{
    enum function_id function = request_function(request);
    bool is_setter = function == FN_cudaMemPoolSetAttribute || function == FN_cuMemPoolSetAttribute;

    return exchange_attribute(request, object_find(argument(request, 0), RESOURCE_POOL),
                              argument(request, 1), is_setter);
}

int model_graph_memory_attribute(struct request *request)
{
    static const uint8_t as_pool_attribute[] = {
        [VALUE_cudaGraphMemAttrUsedMemCurrent] = VALUE_cudaMemPoolAttrUsedMemCurrent,
        [VALUE_cudaGraphMemAttrUsedMemHigh] = VALUE_cudaMemPoolAttrUsedMemHigh,
        [VALUE_cudaGraphMemAttrReservedMemCurrent] = VALUE_cudaMemPoolAttrReservedMemCurrent,
        [VALUE_cudaGraphMemAttrReservedMemHigh] = VALUE_cudaMemPoolAttrReservedMemHigh,
    };
    enum function_id function = request_function(request);
    int device = argument_int(request, 0);

    if (!device_exists(device))
        return INVALID_DEVICE;
    if (argument(request, 1) >= sizeof as_pool_attribute)
        return INVALID_VALUE;
    return exchange_attribute(request, graph_pool(device), as_pool_attribute[argument(request, 1)],
                              function == FN_cudaDeviceSetGraphMemAttribute ||
                                  function == FN_cuDeviceSetGraphMemAttribute);
}

static bool run_allocation(struct work *work)
{
    struct block *block = block_at(((struct memory_work *)work)->address);

    if (block && !block->storage->charged_bytes && storage_charge(block->storage))
        account(block->owner, block->size);
    return true;
}

int pool_admit_allocation(const struct work *work, bool frees_first)
{
    struct block *block = block_at(((const struct memory_work *)work)->address);

    if (!block || !(block->is_freed || block->has_release_node || frees_first))
        return INVALID_VALUE;
    if (!block->storage->charged_bytes && block->size > storage_free_bytes(block->device))
        return OUT_OF_MEMORY;
    block->is_freed = false;
    return 0;
}

static bool run_release(struct work *work)
{
    struct block *block = block_at(((struct memory_work *)work)->address);

    if (block)
        allocation_release(block);
    return true;
}

static struct memory_work release_work(uint64_t address)
{
    return (struct memory_work){
        {run_release, sizeof(struct memory_work), VALUE_cudaGraphNodeTypeMemFree}, address};
}

/* Work whose address is fixed now and whose memory is taken at each launch. 0 if too large. */
static struct memory_work allocation_work(uint64_t size, int device)
{
    struct memory_work allocation = {
        {run_allocation, sizeof allocation, VALUE_cudaGraphNodeTypeMemAlloc}, 0};
    struct block *block = block_allocate(size, MEMORY_DEVICE, device, context_primary(device));

    if (block) {
        storage_discharge(block->storage);
        block->of_graph = block->is_freed = true;
        block->owner = graph_pool(device)->object.handle;
        allocation.address = block->address;
    }
    return allocation;
}

int model_allocate_in_order(struct request *request)
{
    int index = request_find(request, RESOURCE_POOL);
    const struct pool *pool = index < 0 ? current_pool(request->stream->object.context->device)
                                        : object_find(argument(request, index), RESOURCE_POOL);
    uint64_t size = argument(request, 1);
    struct block *block;

    if (!pool || !argument(request, 0))
        return INVALID_VALUE;
    if (!size)
        return reply(request, 0, 0);
    if (request->stream->capture) {
        struct memory_work allocation = allocation_work(size, pool->device);

        call_store(request->call, 0, allocation.address);
        return allocation.address ? stream_submit(request->stream, &allocation.work)
                                  : OUT_OF_MEMORY;
    }
    if (capture_admit_unsafe_call(request->thread))
        return STATUS_cudaErrorStreamCaptureUnsupported;
    block = block_allocate(size, MEMORY_DEVICE, pool->device, nullptr);
    if (!block)
        return OUT_OF_MEMORY;
    block->owner = pool->object.handle;
    account(block->owner, size);
    return reply(request, 0, block->address);
}

/* False if the address is not a graph's, so that no graph may free it. */
static bool note_release_node(uint64_t address)
{
    struct block *block = block_at(address);

    if (!block || !block->of_graph)
        return false;
    block->has_release_node = true;
    return true;
}

int model_free_in_order(struct request *request)
{
    struct memory_work release = release_work(argument(request, 0));
    struct block *block = allocation_to_free(release.address);

    if (!release.address)
        return 0;
    if (request->stream->capture)
        return note_release_node(release.address) ? stream_submit(request->stream, &release.work)
                                                  : INVALID_VALUE;
    if (capture_admit_unsafe_call(request->thread))
        return STATUS_cudaErrorStreamCaptureUnsupported;
    if (!block)
        return INVALID_VALUE;
    block->is_freed = true;
    return stream_submit(request->stream, &release.work);
}

int model_allocation_node(struct request *request)
{
    struct allocation_node *node = argument_pointer(request, node_first_parameter(request));
    struct memory_work allocation;

    if (!node || !node->size || !device_exists(node->properties.location.id))
        return INVALID_VALUE;
    allocation = allocation_work(node->size, node->properties.location.id);
    node->address = allocation.address;
    return allocation.address ? node_place(request, &allocation.work) : OUT_OF_MEMORY;
}

int model_release_node(struct request *request)
{
    struct memory_work release = release_work(argument(request, node_first_parameter(request)));

    return note_release_node(release.address) ? node_place(request, &release.work) : INVALID_VALUE;
}
