#include "parse/module.h"

#include "image/cubin.h"
#include "parse/initialiser.h"

#include <stdlib.h>

struct indexer {
    struct reader reader;
    struct module *module;
    struct unit *unit;
    bool is_external, is_exported, is_weak; /* the linkage of what comes next */
};

static struct symbol *symbol_create(struct module *module, struct slice name, enum symbol_kind kind)
{
    struct symbol *symbol = arena_take(&module->arena, sizeof *symbol);
    const char *copy = arena_text(&module->arena, name.start, name.length);

    symbol->kind = kind;
    symbol->name = (struct slice){copy, name.length};
    symbol->module = module;
    if (kind == SYMBOL_KERNEL)
        symbol->kernel.name = copy;
    else
        symbol->variable = (struct ptx_variable){.name = copy, .alignment = 1};
    return symbol;
}

/* The first definition of a name stays. Returns whether that is this one. */
static bool enter(struct table **table, struct symbol *symbol)
{
    void **place = table_place(table, symbol->name, &symbol->module->arena);

    if (*place && ((struct symbol *)*place)->is_defined)
        return false;
    *place = symbol;
    return true;
}

static void define(struct symbol *symbol)
{
    struct module *module = symbol->module;
    struct ptx_kernel **kernels = (struct ptx_kernel **)module->public.kernels;
    const struct ptx_variable **variables = (const struct ptx_variable **)module->public.variables;

    if (enter(&module->names, symbol) && symbol->kind == SYMBOL_KERNEL) {
        symbol->kernel.index = module->public.kernel_count;
        *ARENA_APPEND(&module->arena, kernels, module->public.kernel_count) = &symbol->kernel;
    }
    if (symbol->kind == SYMBOL_VARIABLE) {
        symbol->variable.index = module->public.variable_count;
        *ARENA_APPEND(&module->arena, variables, module->public.variable_count) = &symbol->variable;
    }
    module->public.kernels = kernels;
    module->public.variables = variables;
    symbol->is_defined = true;
}

struct symbol *module_add_described(struct module *module, struct slice name, enum symbol_kind kind)
{
    struct symbol *symbol = symbol_create(module, name, kind);

    define(symbol);
    return symbol;
}

static void publish(struct indexer *indexer, struct symbol *symbol, bool is_definition)
{
    symbol->unit = indexer->unit;
    symbol->is_weak = indexer->is_weak;
    enter(&indexer->unit->names, symbol);
    if (is_definition && indexer->is_exported)
        enter(&indexer->module->exported, symbol);
    if (is_definition)
        define(symbol);
}

struct symbol *module_resolve(const struct module *module, const struct unit *unit,
                              struct slice name)
{
    struct symbol *own = table_get(unit->names, name);
    struct symbol *shared = own ? table_get(module->exported, name) : nullptr;

    /* Of a weak name, every unit uses the first definition. */
    return shared && (!own->is_defined || own->is_weak) ? shared : own;
}

struct symbol *module_read_variable(struct module *module, struct reader *reader,
                                    const struct declaration *declaration)
{
    bool is_shared = declaration->space == SPACE_SHARED;
    struct symbol *symbol =
        symbol_create(module, declaration->name, is_shared ? SYMBOL_SHARED : SYMBOL_VARIABLE);

    if (declaration->space > SPACE_SHARED)
        reader_fail(reader, "such a variable cannot stand outside a function");
    symbol->type = declaration->type;
    symbol->variable.size = declaration->size;
    symbol->variable.alignment = declaration->alignment;
    symbol->variable.is_constant = declaration->space == SPACE_CONST;
    symbol->variable.is_managed = declaration->is_managed;
    if (reader_accept(reader, '=')) {
        symbol->text = reader->token.text.start;
        initialiser_skip(reader, symbol);
    }
    return symbol;
}

static void read_variables(struct indexer *indexer)
{
    struct reader *reader = &indexer->reader;

    for (struct declaration each = declaration_read(reader);;
         declaration_read_name(reader, &each)) {
        struct symbol *symbol = module_read_variable(indexer->module, reader, &each);

        publish(indexer, symbol, !indexer->is_external);
        if (!reader_accept(reader, ','))
            break;
    }
    reader_expect(reader, ';');
}

static void read_formals(struct indexer *indexer, struct declaration **formals, uint32_t *count)
{
    struct reader *reader = &indexer->reader;

    if (!reader_accept(reader, '(') || reader_accept(reader, ')'))
        return;
    do {
        struct declaration formal = declaration_read(reader);

        if (formal.space < SPACE_PARAM || *count == MAX_PARAMETERS)
            reader_fail(reader, "this cannot be a parameter");
        *ARENA_APPEND(&indexer->module->arena, *formals, *count) = formal;
    } while (reader_accept(reader, ','));
    reader_expect(reader, ')');
}

static void lay_out_parameters(struct reader *reader, struct symbol *symbol)
{
    struct ptx_parameter *parameters =
        arena_take(&symbol->module->arena, symbol->formal_count * sizeof *parameters);
    uint64_t end = 0;

    for (uint32_t index = 0; index < symbol->formal_count; index++) {
        const struct declaration *formal = &symbol->formals[index];

        if (formal->space != SPACE_PARAM || symbol->result_count)
            reader_fail(reader, "a kernel has only parameters in .param, and no result");
        end = aligned_up(end, formal->alignment) + formal->size;
        if (end > MAX_PARAMETER_BYTES)
            reader_fail(reader, "the parameters take more than %d bytes", MAX_PARAMETER_BYTES);
        parameters[index] = (struct ptx_parameter){end - formal->size, formal->size};
    }
    symbol->kernel.parameters = parameters;
    symbol->kernel.parameter_count = symbol->formal_count;
    symbol->kernel.parameter_bytes = end;
    symbol->kernel.has_ptx = true;
}

/* The directives between a function's parameters and its body. Returns its bound on threads. */
static uint32_t read_tuning(struct reader *reader)
{
    constexpr int MAX_THREADS = 1024;
    uint32_t threads = 0;

    while (!reader_sees(reader, '{') && !reader_sees(reader, ';')) {
        if (reader_accept_word(reader, "pragma")) {
            reader_skip_statement(reader);
        } else if (reader_accept_word(reader, "maxntid|reqntid")) {
            for (threads = reader_count(reader, UINT16_MAX); reader_accept(reader, ',');)
                threads *= reader_count(reader, UINT16_MAX);
        } else if (reader_take(reader).kind == TOKEN_NAME) {
            reader_fail(reader, "expected the function's body");
        }
    }
    return threads < MAX_THREADS ? threads : 0;
}

static void read_function(struct indexer *indexer, enum symbol_kind kind)
{
    struct reader *reader = &indexer->reader;
    struct module *module = indexer->module;
    struct declaration *results = nullptr;
    uint32_t result_count = 0;

    read_formals(indexer, &results, &result_count);

    struct symbol *symbol = symbol_create(module, reader_name(reader), kind);

    symbol->formals = results;
    symbol->formal_count = symbol->result_count = result_count;
    read_formals(indexer, &symbol->formals, &symbol->formal_count);

    uint32_t max_threads = read_tuning(reader);

    if (kind == SYMBOL_KERNEL) {
        lay_out_parameters(reader, symbol);
        symbol->kernel.max_threads = max_threads;
    }
    if (!reader_accept(reader, ';')) {
        symbol->text = reader->token.text.start;
        reader_skip_braces(reader);
    }
    symbol->number = module->function_count;
    *ARENA_APPEND(&module->arena, module->functions, module->function_count) = symbol;
    publish(indexer, symbol, symbol->text);
}

static void read_header(struct indexer *indexer)
{
    struct reader *reader = &indexer->reader;

    indexer->unit = arena_take(&indexer->module->arena, sizeof *indexer->unit);
    reader_number(reader);
    if (!reader_accept_word(reader, "target"))
        reader_fail(reader, ".target must follow .version");

    struct slice target = reader_name(reader);
    unsigned architecture = target.length > 3 ? strtoul(target.start + 3, nullptr, 10) : 0;

    if (architecture > indexer->module->public.architecture)
        indexer->module->public.architecture = architecture;
    while (reader_accept(reader, ','))
        reader_name(reader);
    if (!reader_accept_word(reader, "address_size") || reader_count(reader, UINT8_MAX) != 64)
        reader_fail(reader, ".address_size 64 must follow .target");
}

static void read_file_name(struct indexer *indexer)
{
    struct reader *reader = &indexer->reader;
    struct arena *arena = &indexer->module->arena;
    struct slice number = reader_take(reader).text;
    struct slice quoted = reader->token.text;

    if (reader->token.kind == TOKEN_STRING && quoted.length > 2)
        *table_place(&indexer->unit->files, number, arena) =
            arena_text(arena, quoted.start + 1, quoted.length - 2);
    reader_skip_line(reader);
}

static void read_alias(struct indexer *indexer)
{
    struct reader *reader = &indexer->reader;
    struct slice alias = reader_name(reader);

    reader_expect(reader, ',');
    *table_place(&indexer->unit->names, alias, &indexer->module->arena) =
        table_get(indexer->unit->names, reader_name(reader));
    reader_expect(reader, ';');
}

static void read_statement(struct indexer *indexer)
{
    struct reader *reader = &indexer->reader;

    indexer->is_external = reader_accept_word(reader, "extern");
    indexer->is_weak = reader_accept_word(reader, "weak|common");
    indexer->is_exported = reader_accept_word(reader, "visible") || indexer->is_weak;
    if (reader_accept_word(reader, "version")) {
        read_header(indexer);
    } else if (!indexer->unit) {
        reader_fail(reader, "it must start with .version");
    } else if (reader_accept_word(reader, "entry")) {
        read_function(indexer, SYMBOL_KERNEL);
    } else if (reader_accept_word(reader, "func")) {
        read_function(indexer, SYMBOL_FUNCTION);
    } else if (reader_accept_word(reader, "file")) {
        read_file_name(indexer);
    } else if (reader_accept_word(reader, "alias")) {
        read_alias(indexer);
    } else if (reader_accept_word(reader, "pragma")) {
        reader_skip_statement(reader);
    } else if (reader_accept_word(reader, "section")) {
        reader_take(reader);
        reader_skip_braces(reader);
    } else {
        read_variables(indexer);
    }
}

static bool index_text(struct module *module, struct ptx_error *err)
{
    struct indexer indexer = {{.text = module->image.text.bytes, .err = err}, .module = module};

    if (setjmp(indexer.reader.escape))
        return false;
    reader_seek(&indexer.reader, indexer.reader.text);
    while (indexer.reader.token.kind != TOKEN_END)
        read_statement(&indexer);
    return true;
}

struct ptx_module *module_load(const void *bytes, size_t size, unsigned architecture,
                               struct ptx_error *err)
{
    struct module *module = memory_aligned(sizeof *module);
    struct image *image = &module->image;
    struct cubin cubin;

    module->holders = 1;
    if (!image_add(image, bytes, size, architecture, err) ||
        (image->text.bytes && !index_text(module, err))) {
        module_release(&module->public);
        return nullptr;
    }
    if (image->cubin.bytes && cubin_open(&cubin, image->cubin.bytes, image->cubin.size, err)) {
        cubin_describe(&cubin, module);
        if (!image->text.bytes)
            module->public.architecture = cubin_architecture(&cubin);
    }
    free(image->cubin.bytes);
    image->cubin = (struct ptx_bytes){};
    return &module->public;
}

void module_release(struct ptx_module *public)
{
    struct module *module = (struct module *)public;

    if (--module->holders > 0)
        return;
    image_free(&module->image);
    arena_free(&module->arena);
    free(module);
}

static struct symbol *find(struct ptx_module *public, const char *name, enum symbol_kind kind)
{
    struct symbol *symbol = table_get(((struct module *)public)->names, slice_of(name));

    return symbol && symbol->kind == kind ? symbol : nullptr;
}

struct ptx_kernel *module_find_kernel(struct ptx_module *public, const char *name)
{
    return (struct ptx_kernel *)find(public, name, SYMBOL_KERNEL);
}

const struct ptx_variable *module_find_variable(struct ptx_module *public, const char *name)
{
    return (struct ptx_variable *)find(public, name, SYMBOL_VARIABLE);
}
