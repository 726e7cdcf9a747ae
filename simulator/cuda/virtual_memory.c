/* The driver's virtual memory: addresses, physical memory, and mappings of one to the other. */
#include "cuda/structs.h"
#include "state/blocks.h"
#include "state/context.h"

struct physical {
    struct object object;
    struct storage *storage;
    unsigned retains; /* the program's own; a mapping keeps the handle alive too */
};

static bool is_granular(uint64_t size)
{
    return size && size % STORAGE_GRANULE_BYTES == 0;
}

static void dispose(void *object)
{
    storage_release(((struct physical *)object)->storage);
}

static void destroy_if_unused(struct physical *physical)
{
    if (physical && !physical->retains && physical->storage->holders == 1)
        object_destroy(physical);
}

static struct physical *retained(uint64_t handle)
{
    struct physical *physical = object_find(handle, RESOURCE_PHYSICAL_MEMORY);

    return physical && physical->retains ? physical : nullptr;
}

int model_granularity(struct request *request)
{
    return argument(request, 1) ? reply(request, 0, STORAGE_GRANULE_BYTES) : INVALID_VALUE;
}

int model_addresses_reserve(struct request *request)
{
    uint64_t alignment = argument(request, 2);
    const struct block *block;

    if (!argument(request, 0) || !is_granular(argument(request, 1)) ||
        alignment & (alignment - 1) || argument(request, 4))
        return INVALID_VALUE;
    if (alignment < STORAGE_GRANULE_BYTES)
        alignment = STORAGE_GRANULE_BYTES;
    block = block_reserve(argument(request, 1), alignment, MEMORY_RESERVED, nullptr);
    return block ? reply(request, 0, block->address) : OUT_OF_MEMORY;
}

int model_addresses_free(struct request *request)
{
    struct block *block = block_find_reservation(argument(request, 0));

    if (!block || block->address != argument(request, 0) || block->size != argument(request, 1) ||
        block_find_mapping(block->address, block->size))
        return INVALID_VALUE;
    block_destroy(block);
    return 0;
}

int model_physical_create(struct request *request)
{
    const struct allocation_properties *properties = argument_pointer(request, 2);
    struct physical *physical;

    if (!argument(request, 0) || !is_granular(argument(request, 1)) || !properties)
        return INVALID_VALUE;
    if (properties->location.type > VALUE_cudaMemLocationTypeDevice)
        return UNMODELLED;
    if (!properties->type || !properties->location.type)
        return INVALID_VALUE;
    if (!device_exists(properties->location.id))
        return INVALID_DEVICE;
    physical = object_create(RESOURCE_PHYSICAL_MEMORY, sizeof *physical, nullptr);
    physical->object.dispose = dispose;
    physical->storage = storage_create(properties->location.id, argument(request, 1));
    if (!storage_charge(physical->storage)) {
        object_destroy(physical);
        return OUT_OF_MEMORY;
    }
    physical->retains = 1;
    return reply(request, 0, physical->object.handle);
}

int model_physical_retain(struct request *request)
{
    const struct block *block = block_find_mapping(argument(request, 1), 1);
    struct physical *physical =
        block ? object_find(block->owner, RESOURCE_PHYSICAL_MEMORY) : nullptr;

    if (!physical || !argument(request, 0))
        return INVALID_VALUE;
    physical->retains++;
    return reply(request, 0, physical->object.handle);
}

int model_physical_release(struct request *request)
{
    struct physical *physical = retained(argument(request, 0));

    if (!physical)
        return INVALID_VALUE;
    physical->retains--;
    destroy_if_unused(physical);
    return 0;
}

int model_map(struct request *request)
{
    uint64_t address = argument(request, 0);
    uint64_t size = argument(request, 1);
    const struct physical *physical = retained(argument(request, 3));
    struct block *block;

    if (!physical || !is_granular(address) || !is_granular(size) || argument(request, 4))
        return INVALID_VALUE;
    if (argument(request, 2) || size != physical->storage->size)
        return STATUS_CUDA_ERROR_NOT_SUPPORTED;
    if (!block_find_reservation(address) || !block_find_reservation(address + size - 1))
        return INVALID_VALUE;
    block = block_create_at(address, size, MEMORY_MAPPED, nullptr);
    if (!block)
        return INVALID_VALUE;
    block->owner = physical->object.handle;
    block->storage = physical->storage;
    block->storage->holders++;
    block->device = block->storage->device;
    return 0;
}

/* Whether whole mappings cover the range exactly. */
static bool is_mapped(uint64_t address, uint64_t size)
{
    uint64_t end = address + size;

    while (address < end) {
        const struct block *block = block_find_mapping(address, 1);

        if (!block || block->address != address)
            return false;
        address += block->size;
    }
    return size && address == end;
}

int model_unmap(struct request *request)
{
    uint64_t address = argument(request, 0);
    uint64_t size = argument(request, 1);
    struct block *block;

    if (!is_granular(size) || !block_find_reservation(address))
        return INVALID_VALUE;
    while ((block = block_find_mapping(address, size))) {
        struct physical *physical = object_find(block->owner, RESOURCE_PHYSICAL_MEMORY);

        if (block->address < address || block->address + block->size > address + size)
            return INVALID_VALUE;
        block_destroy(block);
        destroy_if_unused(physical);
    }
    return 0;
}

int model_map_access(struct request *request)
{
    uint64_t address = argument(request, 0);
    uint64_t end = address + argument(request, 1);

    if (!is_mapped(address, argument(request, 1)) || !argument(request, 2) || !argument(request, 3))
        return INVALID_VALUE;
    while (address < end) {
        struct block *block = block_find_mapping(address, 1);

        block->is_accessible = true;
        address += block->size;
    }
    return 0;
}
