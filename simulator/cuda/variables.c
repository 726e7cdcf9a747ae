#include "cuda/variables.h"

#include "state/bytes.h"
#include "state/monitor.h"

enum { HOST_ADDRESS = 1, NAME = 3, SIZE = 5 };

struct variable {
    struct object object;
    uint64_t module;
    const char *name;
};

static struct block *managed_block(uint64_t size)
{
    struct block *block = block_allocate(size + !size, MEMORY_MANAGED, 0, nullptr);

    if (!block)
        monitor_give_up("memory");
    return block;
}

static struct block *place(const struct module_view *view, const struct ptx_variable *variable)
{
    const struct handle_list *managed = &view->module->managed;
    uint64_t size = variable->size + !variable->size;

    for (size_t index = 0; index < managed->count; index += 2) {
        struct block *block = block_at(managed->items[index + 1]);

        if (strcmp((const char *)managed->items[index], variable->name) == 0 && block->size >= size)
            return block;
    }
    if (variable->is_managed)
        return managed_block(size);

    /* It is part of the program's image, so it takes none of the memory that can run out. */
    struct block *block = block_reserve(size, rounded_up(variable->alignment, STORAGE_ALIGNMENT),
                                        MEMORY_DEVICE, view->context);

    if (!block)
        monitor_give_up("addresses");
    block->storage = storage_create(view->context->device, size);
    block->storage->is_constant = variable->is_constant;
    return block;
}

uint64_t variable_address(struct ptx_device *device, const struct ptx_variable *variable)
{
    const struct module_view *view = (struct module_view *)device;
    struct handle_list *addresses = &view->module->placements[variable->index];
    struct block *block;
    struct ptx_error err;

    for (size_t index = 0; index < addresses->count; index++) {
        block = block_at(addresses->items[index]);
        if (block && block->is_held && (!block->context || block->context == view->context))
            return block->address;
    }
    block = place(view, variable);
    block->is_held = true;
    /* First, because its value may point back to it. */
    handle_list_append(addresses, block->address);
    if (!executor->initialise(variable, block_contents(block), device, &err))
        bytes_mark(block->address, block->size,
                   cause_of(REASON_INSTRUCTION, "the first value of %s cannot be read: %s",
                            variable->name, err.text));
    return block->address;
}

static const struct block *named_block(struct gpu_module *module, const char *name,
                                       struct context *context)
{
    struct module_view view = {{.address_of = variable_address}, module, context};
    const struct ptx_variable *variable =
        gpu_module_code(module) ? executor->find_variable(module->code, name) : nullptr;

    return variable ? block_at(variable_address(&view.device, variable)) : nullptr;
}

const struct block *variable_block(uint64_t symbol, struct context *context)
{
    const struct variable *variable = object_find(symbol, OBJECT_VARIABLE);
    const struct block *block = block_at(symbol);

    if (!variable)
        return block && block->is_held ? block : nullptr;
    return named_block(object_find(variable->module, RESOURCE_MODULE), variable->name, context);
}

int model_register_variable(struct request *request)
{
    struct variable *variable = object_create_as(argument(request, HOST_ADDRESS), OBJECT_VARIABLE,
                                                 sizeof *variable, nullptr);

    variable->module = gpu_module_registered(request)->object.handle;
    variable->name = argument_pointer(request, NAME);
    return DECLINED;
}

int model_register_managed(struct request *request)
{
    struct gpu_module *module = gpu_module_registered(request);
    struct block *block = managed_block(argument(request, SIZE));

    block->is_held = true;
    handle_list_append(&module->managed, argument(request, NAME));
    handle_list_append(&module->managed, block->address);
    call_store(request->call, HOST_ADDRESS, block->address);
    return 0;
}

/* The host calls this before it first touches a managed variable. True means that it may. */
int model_start_module(struct request *request)
{
    struct gpu_module *module = object_find(argument(request, 0), RESOURCE_MODULE);
    struct context *context = request->thread->context;

    for (size_t index = 0; module && index < module->managed.count; index += 2)
        named_block(module, (const char *)module->managed.items[index],
                    context ? context : context_primary(0));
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

int model_module_variable(struct request *request)
{
    struct gpu_module *module = object_find(argument(request, 2), RESOURCE_MODULE);
    const char *name = argument_pointer(request, 3);

    if (!module)
        return INVALID_HANDLE;
    if (!name || (!argument(request, 0) && !argument(request, 1)))
        return INVALID_VALUE;

    const struct block *block = named_block(module, name, request->context);

    if (!block)
        return STATUS_CUDA_ERROR_NOT_FOUND;
    reply_if_asked(request, 0, block->address);
    reply_if_asked(request, 1, block->size);
    return 0;
}
