/* Device, managed, pinned and registered memory. */
#include "cuda/allocations.h"

#include "cuda/capture.h"
#include "cuda/pools.h"
#include "cuda/structs.h"
#include "state/context.h"
#include "state/queue.h"

constexpr int HOST_ALLOC_FLAGS = 0x7;
constexpr int HOST_REGISTER_FLAGS = 0xf;
constexpr int DEVICE_MAPPED = 0x2;

/* Stores the address through the first argument. */
static int allocate(struct request *request, uint64_t size, enum memory_kind kind, unsigned flags)
{
    struct block *block;

    if (!argument(request, 0))
        return INVALID_VALUE;
    /* The driver's oldest symbols have 32-bit addresses. */
    if (request_parameter(request, 0)->pointee_size < sizeof(uint64_t))
        return UNMODELLED;
    if (!size)
        return request_is_driver(request) && kind != MEMORY_PINNED ? INVALID_VALUE
                                                                   : reply(request, 0, 0);
    block = block_allocate(size, kind, request->context->device, request->context);
    if (!block)
        return OUT_OF_MEMORY;
    block->flags = flags;
    return reply(request, 0, block->address);
}

int model_allocate(struct request *request)
{
    int status = argument(request, 1) ? capture_admit_unsafe_call(request->thread) : 0;

    return status ? status : allocate(request, argument(request, 1), MEMORY_DEVICE, 0);
}

int model_allocate_pitched(struct request *request)
{
    uint64_t pitch = allocation_pitch(argument(request, 2));
    uint64_t size = allocation_bytes(pitch, argument(request, 3), 1);
    int status = argument(request, 1) ? allocate(request, size, MEMORY_DEVICE, 0) : INVALID_VALUE;

    return status ? status : reply(request, 1, pitch);
}

int model_allocate_3d(struct request *request)
{
    const struct extent *extent = call_bytes(request->call, 1);
    struct pitched_pointer *pointer = argument_pointer(request, 0);
    uint64_t pitch = allocation_pitch(extent->width);
    uint64_t size = allocation_bytes(pitch, extent->height, extent->depth);
    int status = allocate(request, size, MEMORY_DEVICE, 0);

    if (!status)
        *pointer = (struct pitched_pointer){pointer->address, pitch, extent->width, extent->height};
    return status;
}

int model_allocate_managed(struct request *request)
{
    uint64_t flags = argument(request, 2);

    if (flags != VALUE_CU_MEM_ATTACH_GLOBAL && flags != VALUE_CU_MEM_ATTACH_HOST)
        return INVALID_VALUE;
    return allocate(request, argument(request, 1), MEMORY_MANAGED, 0);
}

int model_allocate_pinned(struct request *request)
{
    if (argument(request, 2) & ~(uint64_t)HOST_ALLOC_FLAGS)
        return INVALID_VALUE;
    return allocate(request, argument(request, 1), MEMORY_PINNED, argument(request, 2));
}

struct block *allocation_to_free(uint64_t address)
{
    struct block *block = block_at(address);

    if (!block || block->is_held || block->is_freed)
        return nullptr;
    return block->kind == MEMORY_DEVICE || block->kind == MEMORY_MANAGED ? block : nullptr;
}

void allocation_release(struct block *block)
{
    pool_note_release(block);
    if (block->of_graph) {
        storage_discharge(block->storage);
        block->is_freed = true;
    } else {
        block_destroy(block);
    }
}

/* Before it frees, hardware waits for the whole context. */
static struct block *block_once_idle(const struct request *request)
{
    queue_await_context(request->context);
    return block_find(argument(request, 0));
}

int model_free(struct request *request)
{
    uint64_t address = argument(request, 0);
    struct block *block =
        address && block_once_idle(request) ? allocation_to_free(address) : nullptr;

    if (block)
        allocation_release(block);
    return block || !address ? 0 : INVALID_VALUE;
}

static int release_host_block(const struct request *request, enum memory_kind kind, int if_unknown)
{
    struct block *block = block_once_idle(request);

    if (!block)
        return if_unknown;
    if (block->kind != kind || block->address != argument(request, 0))
        return INVALID_VALUE;
    block_destroy(block);
    return 0;
}

int model_free_pinned(struct request *request)
{
    return argument(request, 0) ? release_host_block(request, MEMORY_PINNED, INVALID_VALUE) : 0;
}

int model_host_register(struct request *request)
{
    uint64_t address = argument(request, 0);
    uint64_t size = argument(request, 1);
    enum memory_kind kind = block_classify(address, 1);
    struct block *block;

    if (!size || address + size < address || argument(request, 2) & ~(uint64_t)HOST_REGISTER_FLAGS)
        return INVALID_VALUE;
    if (kind != MEMORY_PAGEABLE && kind != MEMORY_REGISTERED)
        return INVALID_VALUE;
    block = block_create_at(address, size, MEMORY_REGISTERED, request->context);
    if (!block)
        return STATUS_cudaErrorHostMemoryAlreadyRegistered;
    block->flags = argument(request, 2);
    return 0;
}

int model_host_unregister(struct request *request)
{
    if (!argument(request, 0))
        return INVALID_VALUE;
    return release_host_block(request, MEMORY_REGISTERED, STATUS_cudaErrorHostMemoryNotRegistered);
}

int model_host_query(struct request *request)
{
    const struct block *block = block_find(argument(request, 1));
    bool wants_flags = argument_count(request) == 2;

    if (!block || block->storage || argument(request, 2))
        return INVALID_VALUE;
    return reply(request, 0, wants_flags ? block->flags | DEVICE_MAPPED : argument(request, 1));
}

int model_memory_info(struct request *request)
{
    uint64_t bytes = storage_free_bytes(request->context->device);

    reply_if_asked(request, 0, bytes / STORAGE_GRANULE_BYTES * STORAGE_GRANULE_BYTES);
    reply_if_asked(request, 1, STORAGE_DEVICE_BYTES);
    return 0;
}

/* Advice changes nothing here, but only managed memory takes it. */
int model_managed_advice(struct request *request)
{
    uint64_t size = argument(request, 1);
    bool is_managed = block_classify(argument(request, 0), size) == MEMORY_MANAGED;

    return size && is_managed ? 0 : INVALID_VALUE;
}

int model_managed_attach(struct request *request)
{
    return block_classify(argument(request, 1), 1) == MEMORY_MANAGED ? 0 : INVALID_VALUE;
}
