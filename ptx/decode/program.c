/* Decodes a kernel with all that it can call, and lays out what they share. */
#include "decode/decoder.h"

#include <string.h>

constexpr uint32_t MAX_CONSTANT_BYTES = 1 << 30;

static struct arena *lasting(const struct linker *linker)
{
    return &linker->kernel->module->arena;
}

struct function *linker_function(struct linker *linker, const struct symbol *symbol)
{
    struct program *program = linker->program;
    struct function *function = program->by_number[symbol->number];

    if (function)
        return function;
    function = program->by_number[symbol->number] = arena_take(lasting(linker), sizeof *function);
    function->symbol = symbol;
    function->index = program->function_count;
    function->slots = arena_take(lasting(linker), symbol->formal_count * sizeof *function->slots);
    *ARENA_APPEND(&linker->scratch, linker->functions, program->function_count) = function;
    return function;
}

void linker_take_all_functions(struct linker *linker)
{
    const struct module *module = linker->kernel->module;

    for (uint32_t index = 0; !linker->has_all_functions && index < module->function_count; index++)
        if (module->functions[index]->kind == SYMBOL_FUNCTION)
            linker_function(linker, module->functions[index]);
    linker->has_all_functions = true;
}

/* Where the value for a copy of `key` is. */
static void **place_for(struct linker *linker, struct table **table, const void *key, size_t size,
                        bool *is_new)
{
    struct slice name = {key, size};

    *is_new = !table_get(*table, name);
    if (*is_new)
        name.start = arena_text(&linker->scratch, key, size);
    return table_place(table, name, &linker->scratch);
}

ref linker_constant(struct linker *linker, struct constant constant)
{
    struct program *program = linker->program;
    bool is_new;
    void **place = place_for(linker, &linker->constants, &constant, sizeof constant, &is_new);

    if (is_new) {
        *place = (void *)(uintptr_t)(program->constant_bytes + 1);
        *ARENA_APPEND(lasting(linker), program->constants, program->constant_count) = constant;
        program->constant_bytes += constant.bytes == 8 ? 2 * ROW_BYTES : ROW_BYTES;
    }
    return (ref)(uintptr_t)*place - 1 + BASE_LAUNCH;
}

static struct constant shared_address(struct decoder *decoder, const struct symbol *symbol,
                                      void **place, bool is_new)
{
    struct linker *linker = decoder->linker;
    const struct ptx_variable *variable = &symbol->variable;

    if (!variable->size) {
        if (variable->alignment > linker->dynamic_alignment)
            linker->dynamic_alignment = variable->alignment;
        return (struct constant){.kind = CONSTANT_DYNAMIC_SHARED};
    }
    if (is_new) {
        uint64_t start = aligned_up(linker->shared_end, variable->alignment);

        if (start + variable->size > MAX_SHARED_BYTES)
            reader_fail(&decoder->reader, "the kernel has more shared memory than a block can");
        *place = (void *)(uintptr_t)start;
        linker->shared_end = start + variable->size;
    }
    return (struct constant){CONSTANT_NUMBER, .value = (uintptr_t)*place};
}

struct constant linker_address(struct decoder *decoder, const struct symbol *symbol)
{
    struct linker *linker = decoder->linker;
    bool is_new;

    if (symbol->kind >= SYMBOL_FUNCTION)
        return (struct constant){CONSTANT_NUMBER, .value = function_address(symbol)};
    REQUIRE(decoder, symbol->is_defined || symbol->kind == SYMBOL_SHARED);

    void **place =
        place_for(linker, &linker->placed, (const void *)&symbol, sizeof(void *), &is_new);

    if (symbol->kind == SYMBOL_SHARED)
        return shared_address(decoder, symbol, place, is_new);
    if (is_new)
        *ARENA_APPEND(lasting(linker), linker->variables, linker->variable_count) = *place =
            (void *)&symbol->variable;
    return (struct constant){CONSTANT_VARIABLE, .variable = &symbol->variable};
}

static bool decode_function(struct linker *linker, struct function *function, struct ptx_error *err)
{
    struct decoder decoder = {
        .reader = {.text = function->symbol->module->image.text.bytes, .err = err},
        .linker = linker,
        .function = function,
        .scratch = &linker->scratch};

    if (setjmp(decoder.reader.escape))
        return false;
    body_decode(&decoder);
    if (linker->program->constant_bytes > MAX_CONSTANT_BYTES)
        reader_fail(&decoder.reader, "the kernel is too large");
    return true;
}

static void link_program(struct symbol *symbol)
{
    struct arena *arena = &symbol->module->arena;
    struct program *program = symbol->program = arena_take(arena, sizeof *program);
    struct linker linker = {symbol, program, .shared_end = RESERVED_SHARED_BYTES,
                            .dynamic_alignment = 1};
    struct ptx_error err;

    program->by_number =
        (struct function **)arena_take(arena, symbol->module->function_count * sizeof(void *));
    linker_constant(&linker, (struct constant){CONSTANT_NUMBER, .bytes = 8});
    linker_function(&linker, symbol);
    for (uint32_t index = 0; index < program->function_count && !program->error; index++)
        if (!decode_function(&linker, linker.functions[index], &err))
            program->error = memcpy(arena_take(arena, sizeof err), &err, sizeof err);
    program->dynamic_shared_start = aligned_up(linker.shared_end, linker.dynamic_alignment);
    symbol->kernel.shared_bytes = program->dynamic_shared_start - RESERVED_SHARED_BYTES;
    symbol->kernel.local_bytes = linker.functions[0]->local_bytes;
    symbol->kernel.variables = linker.variables;
    symbol->kernel.variable_count = linker.variable_count;
    arena_free(&linker.scratch);
}

bool program_prepare(struct ptx_kernel *kernel, struct ptx_error *err)
{
    struct symbol *symbol = (struct symbol *)kernel;

    if (!symbol->program)
        link_program(symbol);
    if (symbol->program->error)
        *err = *symbol->program->error;
    return !symbol->program->error;
}
