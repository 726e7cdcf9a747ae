/* The instructions that use memory. */
#include "decode/decoder.h"
#include "run/machine.h"

/* One thread runs at a time and sees every write at once, so these change nothing. */
static const char ORDERS[] = "weak|release|acq_rel|cta|cluster|gpu|mmio|nc|ca|cs|lu|wb|wt|noftz";
static const char POLLING_ORDERS[] = "volatile|relaxed|acquire|cv|cg";

struct address {
    ref base;
    int64_t offset;
    enum space space;
};

enum space take_space(struct instruction *instruction)
{
    int space = take(instruction, "global|const|shared|local|param");

    if (space >= 0)
        return (enum space)space;
    if (take_flag(instruction, "param::entry|param::func"))
        return SPACE_PARAM;
    /* A cluster has one block here. */
    return take_flag(instruction, "shared::cta|shared::cluster") ? SPACE_SHARED : SPACE_GENERIC;
}

/* Returns whether a loop around the instruction may be waiting for another thread. */
static bool take_hints(struct instruction *instruction)
{
    bool polls = take_flag(instruction, POLLING_ORDERS);

    instruction->operand_count -=
        instruction->operand_count && take_flag(instruction, "L2::cache_hint");
    for (uint32_t index = instruction->modifier_count; index-- > 0;) {
        struct slice word = instruction->modifiers[index];

        if (slice_among(word, ORDERS) >= 0 || slice_is(word, "sys") || slice_starts(word, "L1::") ||
            slice_starts(word, "L2::"))
            instruction->modifiers[index] = instruction->modifiers[--instruction->modifier_count];
    }
    return polls;
}

static const struct binding *binding_at(struct decoder *decoder, const struct operand *brackets)
{
    REQUIRE(decoder, brackets->kind == OPERAND_ADDRESS && brackets->count == 1);
    return brackets->items->kind == OPERAND_NAME
               ? scope_find(decoder, decoder->scope, brackets->items->name)
               : nullptr;
}

static struct address address_in(struct decoder *decoder, const struct operand *brackets,
                                 enum space space)
{
    const struct binding *binding = binding_at(decoder, brackets);
    struct operand base = *brackets->items;
    int64_t offset = (int64_t)base.number.bits;

    base.number.bits = 0;
    if (binding && binding->kind == BOUND_LOCAL)
        return (struct address){REF_LOCAL_START, offset + binding->value, SPACE_LOCAL};
    if (binding && binding->kind == BOUND_SYMBOL && binding->symbol->kind == SYMBOL_SHARED)
        space = SPACE_SHARED;
    /* The address of a function's own parameter is a local one. */
    if (space == SPACE_PARAM && decoder->function->symbol->kind != SYMBOL_KERNEL)
        space = SPACE_LOCAL;
    return (struct address){source(decoder, &base, space_start(space) ? TYPE_u32 : TYPE_u64),
                            offset, space};
}

struct op *emit_windowed(struct decoder *decoder, handler *run, ref address)
{
    struct op *op = emit(decoder, run);

    op->operands[ADDRESS] = address;
    op->window = decoder->linker->next_window++ % WINDOWS;
    return op;
}

static struct op *emit_access(struct decoder *decoder, handler *run, struct address address,
                              enum type type)
{
    struct op *op = emit_windowed(decoder, run, address.base);

    op->offset = address.offset;
    op->space = address.space;
    op->type = type;
    return op;
}

const struct operand *take_values(struct decoder *decoder, struct instruction *instruction,
                                  const struct operand *operand, uint32_t *count)
{
    enum type type = instruction->types[0];

    *count = 1U << (take(instruction, "v2|v4") + 1);
    REQUIRE(decoder, type_bytes(type) > 0 && type != TYPE_b128 &&
                         *count == (operand->kind == OPERAND_VECTOR ? operand->count : 1));
    return operand->kind == OPERAND_VECTOR ? operand->items : operand;
}

/* A kernel's parameter is the same for the whole launch. */
static bool load_parameter(struct decoder *decoder, const struct instruction *instruction,
                           const struct operand *values, uint32_t count)
{
    const struct operand *brackets = &instruction->operands[1];
    const struct binding *binding = binding_at(decoder, brackets);
    unsigned width = type_bytes(instruction->types[0]);

    if (!binding || binding->kind != BOUND_PARAMETER)
        return false;

    uint64_t offset = binding->value + brackets->items->number.bits;

    if (offset > MAX_PARAMETER_BYTES ||
        offset + width * count > decoder->function->symbol->kernel.parameter_bytes)
        return false;
    for (uint32_t index = 0; index < count; index++)
        assign(decoder, &values[index],
               linker_constant(decoder->linker, (struct constant){CONSTANT_PARAMETER, width,
                                                                  .value = offset + index * width}),
               instruction->types[0]);
    return true;
}

void lower_load_or_store(struct decoder *decoder, struct instruction *instruction)
{
    bool writes = slice_is(instruction->opcode, "st");
    enum space space = take_space(instruction);
    bool polls = take_hints(instruction) && !writes;
    enum type type = instruction->types[0];
    uint32_t count;
    ref rows[4] = {};

    REQUIRE(decoder, instruction->operand_count == 2);

    const struct operand *values =
        take_values(decoder, instruction, &instruction->operands[writes], &count);

    if (!writes && load_parameter(decoder, instruction, values, count))
        return;

    struct address address = address_in(decoder, &instruction->operands[!writes], space);
    enum addressing addressing = address.space == SPACE_SHARED  ? ADDRESSING_SHARED
                                 : address.space == SPACE_LOCAL ? ADDRESSING_LOCAL
                                                                : ADDRESSING_GENERIC;

    for (uint32_t index = 0; index < count; index++)
        rows[index] =
            writes ? source(decoder, &values[index], type) : temporary(decoder, type_width(type));

    struct op *op =
        emit_access(decoder, row_handler(ACCESS_ROW(addressing, writes, type_bytes(type), count)),
                    address, type);

    set_values(op, rows, count, !writes);
    op->polls = polls;
    for (uint32_t index = 0; !writes && index < count; index++)
        assign(decoder, &values[index], rows[index], type);
}

void lower_atomic(struct decoder *decoder, struct instruction *instruction)
{
    bool has_result = slice_is(instruction->opcode, "atom");
    const struct operand *operands = instruction->operands + has_result;
    enum space space = take_space(instruction);
    int kind = take(instruction, ATOMIC_WORDS);
    bool is_system_wide = has(instruction, "sys");
    enum type type = instruction->types[0];

    take_hints(instruction);
    REQUIRE(decoder,
            kind >= 0 && type_bytes(type) >= 2 &&
                instruction->operand_count == 2U + has_result + (kind == ATOMIC_COMPARE) &&
                (kind == ATOMIC_ADD || kind == ATOMIC_EXCHANGE || type_kind(type) < KIND_FLOAT));

    struct address address = address_in(decoder, operands, space);
    const ref rows[] = {temporary(decoder, type_width(type)), source(decoder, &operands[1], type),
                        kind == ATOMIC_COMPARE ? source(decoder, &operands[2], type) : REF_ZERO};
    bool is_commonest = kind == ATOMIC_ADD && (type == TYPE_u32 || type == TYPE_s32) &&
                        !is_system_wide && address.space != SPACE_LOCAL;
    struct op *op =
        emit_access(decoder,
                    !is_commonest ? run_atomic
                                  : row_handler(address.space == SPACE_SHARED ? ROW_add_to_shared
                                                                              : ROW_add_to_generic),
                    address, type);

    set_values(op, rows, 3, false);
    op->outputs = 1;
    op->mode = kind;
    op->inverts = is_system_wide;
    op->flushes = address.space != SPACE_SHARED;
    op->polls = has_result;
    if (has_result)
        assign(decoder, instruction->operands, rows[0], type);
}

ref generic_address(struct decoder *decoder, const struct operand *brackets, enum space space)
{
    struct address address = address_in(decoder, brackets, space);

    if (space_start(address.space))
        address.base = COMPUTE(decoder, ROW_widen_unsigned, address.base);
    return COMPUTE(decoder, ROW_add64, address.base,
                   number(decoder, space_start(address.space) + address.offset, WIDTH_64));
}

static ref emit_mbarrier(struct decoder *decoder, enum mbarrier kind, struct address address,
                         ref value)
{
    ref result = temporary(decoder, kind >= MBARRIER_TEST ? WIDTH_PREDICATE : WIDTH_64);
    struct op *op = emit_access(decoder, run_mbarrier, address, TYPE_b64);

    set_values(op, (const ref[]){result, value}, 2, false);
    op->outputs = 1;
    op->mode = kind;
    return result;
}

/* Asynchronous copies are done at once, so nothing is left to wait for. */
void lower_copy(struct decoder *decoder, struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;

    REQUIRE(decoder, take_flag(instruction, "async"));

    bool is_bulk = take_flag(instruction, "bulk");

    if (take_flag(instruction, "commit_group|wait_group|wait_all")) {
        take(instruction, "read");
    } else if (take_flag(instruction, "mbarrier") && take_flag(instruction, "arrive")) {
        struct address address = address_in(decoder, operands, take_space(instruction));

        if (take_flag(instruction, "noinc"))
            emit_mbarrier(decoder, MBARRIER_ARRIVE, address, number32(decoder, 1));
    } else {
        bool is_outward = take_flag(instruction, "bulk_group");
        bool has_barrier = take_flag(instruction, "mbarrier::complete_tx::bytes");

        take_hints(instruction);
        REQUIRE(decoder, take_flag(instruction, "global") &&
                             take_space(instruction) == SPACE_SHARED &&
                             instruction->operand_count >= 3U + has_barrier &&
                             instruction->operand_count <= (is_bulk ? 3U + has_barrier : 4));

        ref size = source(decoder, &operands[2], TYPE_u32);
        const ref rows[] = {
            generic_address(decoder, &operands[0], is_outward ? SPACE_GLOBAL : SPACE_SHARED),
            generic_address(decoder, &operands[1], is_outward ? SPACE_SHARED : SPACE_GLOBAL), size,
            is_bulk || instruction->operand_count == 3 ? size
                                                       : source(decoder, &operands[3], TYPE_u32)};

        set_values(emit_windowed(decoder, run_copy, REF_ZERO), rows, 4, false);
        if (has_barrier)
            emit_mbarrier(decoder, MBARRIER_COMPLETE,
                          address_in(decoder, &operands[3], SPACE_SHARED), size);
    }
}

void lower_mbarrier(struct decoder *decoder, struct instruction *instruction)
{
    enum space space = take_space(instruction);
    int kind = take(instruction, "init|arrive|arrive_drop");
    bool expects = take_flag(instruction, "expect_tx");

    take_hints(instruction);
    take(instruction, "noComplete");
    if (take_flag(instruction, "inval"))
        return;
    if (take_flag(instruction, "test_wait|try_wait"))
        kind = take_flag(instruction, "parity") ? MBARRIER_TEST_PARITY : MBARRIER_TEST;
    if (kind < 0)
        kind = expects                                 ? MBARRIER_EXPECT
               : take_flag(instruction, "complete_tx") ? MBARRIER_COMPLETE
                                                       : -1;

    bool arrives = kind == MBARRIER_ARRIVE || kind == MBARRIER_DROP;
    bool has_result = arrives || kind >= MBARRIER_TEST;
    const struct operand *operands = instruction->operands + has_result;
    bool has_value = instruction->operand_count > 1U + has_result;

    REQUIRE(decoder, kind >= 0 && (has_value || arrives));

    struct address address = address_in(decoder, operands, space);
    ref value = has_value
                    ? source(decoder, &operands[1], kind == MBARRIER_TEST ? TYPE_b64 : TYPE_u32)
                    : REF_ZERO;

    if (arrives && expects)
        emit_mbarrier(decoder, MBARRIER_EXPECT, address, value);
    value = emit_mbarrier(decoder, kind, address,
                          arrives && (expects || !has_value) ? number32(decoder, 1) : value);
    if (has_result)
        assign(decoder, instruction->operands, value, arrives ? TYPE_b64 : TYPE_pred);
}
