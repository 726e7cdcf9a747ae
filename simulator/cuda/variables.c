#include "cuda/variables.h"

#include "state/context.h"

constexpr int HOST_ADDRESS = 1;
constexpr int SIZE = 5;

struct variable {
    struct object object;
    uint64_t size;
    struct handle_list addresses; /* one in each context that has used it */
};

static void dispose(void *object)
{
    handle_list_clear(&((struct variable *)object)->addresses);
}

const struct block *variable_block(uint64_t symbol, struct context *context)
{
    struct variable *variable = object_find(symbol, OBJECT_VARIABLE);
    struct block *block = block_at(symbol);

    if (!variable)
        return block && block->is_held ? block : nullptr;
    for (size_t index = 0; index < variable->addresses.count; index++) {
        block = block_at(variable->addresses.items[index]);
        if (block && block->is_held && block->context == context)
            return block;
    }
    /* It is part of the program's image, so it takes none of the memory that can run out. */
    block = block_reserve(variable->size, STORAGE_ALIGNMENT, MEMORY_DEVICE, context);
    if (block) {
        block->storage = storage_create(context->device, variable->size);
        block->is_held = true;
        handle_list_append(&variable->addresses, block->address);
    }
    return block;
}

static uint64_t registered_size(const struct request *request)
{
    return argument(request, SIZE) ? argument(request, SIZE) : 1;
}

int model_register_variable(struct request *request)
{
    struct variable *variable = object_create_as(argument(request, HOST_ADDRESS), OBJECT_VARIABLE,
                                                 sizeof *variable, nullptr);

    variable->object.dispose = dispose;
    variable->size = registered_size(request);
    return DECLINED;
}

int model_register_managed(struct request *request)
{
    struct block *block = block_allocate(registered_size(request), MEMORY_MANAGED, 0, nullptr);

    if (block) {
        block->is_held = true;
        call_store(request->call, HOST_ADDRESS, block->address);
    }
    return 0;
}

/* True means that the module's managed variables have their addresses, as they do from the start.
 */
int model_start_module(struct request *)
{
    return true;
}

int model_symbol_query(struct request *request)
{
    const struct block *block = variable_block(argument(request, 1), request->context);

    if (!block)
        return STATUS_cudaErrorInvalidSymbol;
    return reply(request, 0,
                 request_function(request) == FN_cudaGetSymbolSize ? block->size : block->address);
}
