/* The statements of a function: its scopes, declarations and labels. */
#include "decode/decoder.h"

constexpr uint32_t MAX_OPS = 1 << 22;
constexpr int MAX_DEPTH = 256;
constexpr int FRAME_ALIGNMENT = 32;

static struct binding *bind_name(struct decoder *decoder, struct scope *scope, struct slice name,
                                 struct binding meaning)
{
    struct binding *binding = arena_take(decoder->scratch, sizeof *binding);

    *binding = meaning;
    return *table_place(&scope->names, name, decoder->scratch) = binding;
}

/* A register of a range such as %r<8> is made when it is first used. */
static struct binding *find_in_range(struct decoder *decoder, struct scope *scope,
                                     struct slice name)
{
    struct slice stem = name;
    uint64_t number = 0;

    for (uint64_t unit = 1; unit < UINT32_MAX && stem.length > 1; unit *= 10) {
        unsigned digit = (unsigned char)stem.start[--stem.length] - '0';

        if (digit > 9)
            break;
        number += digit * unit;

        const struct binding *range = table_get(scope->ranges, stem);

        if (range && number < range->value)
            return bind_name(
                decoder, scope, name,
                (struct binding){BOUND_REGISTER, range->type,
                                 .value = temporary(decoder, type_width(range->type))});
    }
    return nullptr;
}

struct binding *scope_find(struct decoder *decoder, struct scope *scope, struct slice name)
{
    const struct symbol *own = decoder->function->symbol;
    struct binding *binding;

    for (;; scope = scope->outer) {
        binding = table_get(scope->names, name);
        if (!binding)
            binding = find_in_range(decoder, scope, name);
        if (binding)
            return binding;
        if (!scope->outer)
            break;
    }

    struct symbol *symbol = module_resolve(own->module, own->unit, name);

    return symbol
               ? bind_name(decoder, scope, name, (struct binding){BOUND_SYMBOL, .symbol = symbol})
               : nullptr;
}

static struct slot declare_local(struct decoder *decoder, const struct declaration *declaration)
{
    uint64_t start = aligned_up(decoder->local_end, aligned_up(declaration->alignment, 4));

    if (start + declaration->size > MAX_LOCAL_BYTES)
        reader_fail(&decoder->reader, "the function has more local memory than a thread can");
    decoder->local_end = start + declaration->size;
    if (decoder->local_end > decoder->function->local_bytes)
        decoder->function->local_bytes = aligned_up(decoder->local_end, FRAME_ALIGNMENT);
    bind_name(decoder, decoder->scope, declaration->name,
              (struct binding){BOUND_LOCAL, .value = start, .size = declaration->size});
    return (struct slot){start, declaration->size};
}

static void declare_register(struct decoder *decoder, const struct declaration *declaration)
{
    /* Any use of a vector or of a 128-bit register is refused. */
    enum type type = declaration->size > sizeof(uint64_t) || declaration->elements > 1
                         ? TYPE_none
                         : declaration->type;
    struct binding *range;

    if (!declaration->range) {
        bind_name(
            decoder, decoder->scope, declaration->name,
            (struct binding){BOUND_REGISTER, type, .value = temporary(decoder, type_width(type))});
        return;
    }
    range = arena_take(decoder->scratch, sizeof *range);
    *range = (struct binding){.type = type, .value = declaration->range};
    *table_place(&decoder->scope->ranges, declaration->name, decoder->scratch) = range;
}

static void declare(struct decoder *decoder)
{
    struct reader *reader = &decoder->reader;

    for (struct declaration each = declaration_read(reader);;
         declaration_read_name(reader, &each)) {
        if (each.space == SPACE_REG) {
            declare_register(decoder, &each);
        } else if (each.space == SPACE_SHARED) {
            bind_name(decoder, decoder->scope, each.name,
                      (struct binding){BOUND_SYMBOL,
                                       .symbol = module_read_variable(
                                           decoder->function->symbol->module, reader, &each)});
        } else if (each.space > SPACE_SHARED) {
            declare_local(decoder, &each);
        } else {
            /* It would need memory that the module has not asked for, so any use is refused. */
            bind_name(decoder, decoder->scope, each.name, (struct binding){.kind = BOUND_REGISTER});
            reader_skip_statement(reader);
            return;
        }
        if (!reader_accept(reader, ','))
            break;
    }
    reader_expect(reader, ';');
}

static void read_label(struct decoder *decoder)
{
    struct reader *reader = &decoder->reader;
    struct binding *label = bind_name(decoder, decoder->scope, reader_name(reader),
                                      (struct binding){BOUND_LABEL, .value = decoder->op_count});

    reader_expect(reader, ':');
    if (reader_accept_word(reader, "callprototype|calltargets")) {
        reader_skip_statement(reader);
    } else if (reader_accept_word(reader, "branchtargets")) {
        do
            *ARENA_APPEND(decoder->scratch, label->targets, label->size) = reader_name(reader);
        while (reader_accept(reader, ','));
        reader_expect(reader, ';');
    }
}

static void read_location(struct decoder *decoder)
{
    struct reader *reader = &decoder->reader;

    decoder->file = table_get(decoder->function->symbol->unit->files, reader_take(reader).text);
    decoder->line = reader_count(reader, UINT32_MAX);
    reader_skip_line(reader);
}

static void open_scope(struct decoder *decoder)
{
    struct scope *scope = arena_take(decoder->scratch, sizeof *scope);

    *scope = (struct scope){.outer = decoder->scope, .local_start = decoder->local_end};
    decoder->scope = scope;
}

static void read_statements(struct decoder *decoder)
{
    struct reader *reader = &decoder->reader;
    int depth = 0;

    do {
        if (depth == MAX_DEPTH || decoder->op_count > MAX_OPS || decoder->register_count > MAX_OPS)
            reader_fail(reader, "the function is too large, or nested too deeply");
        if (reader_accept(reader, '{')) {
            open_scope(decoder);
            depth++;
        } else if (reader_accept(reader, '}')) {
            decoder->local_end = decoder->scope->local_start;
            decoder->scope = decoder->scope->outer;
            depth--;
        } else if (reader_accept_word(reader, "loc")) {
            read_location(decoder);
        } else if (reader_accept_word(reader, "pragma") || reader_sees(reader, ';')) {
            reader_skip_statement(reader);
        } else if (reader->token.kind == TOKEN_WORD) {
            declare(decoder);
        } else if (reader_sees_label(reader)) {
            read_label(decoder);
        } else {
            instruction_decode(decoder);
        }
    } while (depth > 0);
}

static void resolve_jumps(struct decoder *decoder)
{
    for (struct op *op = decoder->ops; op < decoder->ops + decoder->op_count; op++) {
        const struct jump *jump = op->jumps ? op->data : nullptr;
        const struct binding *label =
            jump && jump->label.length ? scope_find(decoder, jump->scope, jump->label) : nullptr;

        if (jump && jump->label.length && (!label || label->kind != BOUND_LABEL))
            reader_fail(&decoder->reader, "the function that ends here has no label '%.*s'",
                        SLICE_ARGUMENTS(jump->label));
        if (jump)
            op->offset = label ? label->value : jump->op;
    }
}

void body_decode(struct decoder *decoder)
{
    struct function *function = decoder->function;
    const struct symbol *symbol = function->symbol;
    bool is_kernel = symbol->kind == SYMBOL_KERNEL;

    reader_seek(&decoder->reader, symbol->text ? symbol->text : decoder->reader.text);
    open_scope(decoder);
    temporary(decoder, WIDTH_32); /* REF_LOCAL_START */
    decoder->carry = temporary(decoder, WIDTH_32);
    for (uint32_t index = 0; index < symbol->formal_count; index++) {
        const struct declaration *formal = &symbol->formals[index];

        if (is_kernel)
            bind_name(decoder, decoder->scope, formal->name,
                      (struct binding){BOUND_PARAMETER,
                                       .value = symbol->kernel.parameters[index].offset});
        else if (formal->space == SPACE_REG)
            declare_register(decoder, formal);
        else
            function->slots[index] = declare_local(decoder, formal);
    }
    if (!symbol->text)
        return;
    read_statements(decoder);
    emit(decoder, is_kernel ? run_exit : run_return);
    resolve_jumps(decoder);
    registers_allocate(decoder);
}
