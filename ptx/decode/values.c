/* What operands mean: registers, numbers, addresses and the special registers. */
#include "decode/decoder.h"
#include "run/machine.h"

#define FACT(member) CONSTANT_LAUNCH, offsetof(struct launch_facts, member)

/* Those that are the same throughout a launch. The first two have three parts. */
static const struct {
    const char *names;
    enum constant_kind kind;
    uint32_t value;
} special_constants[] = {
    {"%ntid", FACT(shape.block)},
    {"%nctaid", FACT(shape.grid)},
    {"%nsmid", FACT(shape.processors)},
    {"%dynamic_smem_size", FACT(shape.shared_bytes)},
    {"%total_smem_size", FACT(total_shared_bytes)},
    {"%envreg1", FACT(workspace[0])},
    {"%envreg2", FACT(workspace[1])},
    {"%laneid", CONSTANT_LANE, 0},
    {"%lanemask_lt", CONSTANT_LANE_MASK, 1},
    {"%lanemask_eq", CONSTANT_LANE_MASK, 2},
    {"%lanemask_le", CONSTANT_LANE_MASK, 3},
    {"%lanemask_gt", CONSTANT_LANE_MASK, 4},
    {"%lanemask_ge", CONSTANT_LANE_MASK, 6},
    {"WARP_SZ", CONSTANT_NUMBER, LANES},
    {"%nwarpid", CONSTANT_NUMBER, 2 * LANES},
    {"%envreg0|%reserved_smem_offset_begin|%reserved_smem_offset_0", CONSTANT_NUMBER, 0},
    {"%reserved_smem_offset_1", CONSTANT_NUMBER, RESERVED_SHARED_BYTES / 4},
    {"%reserved_smem_offset_end|%reserved_smem_offset_cap", CONSTANT_NUMBER, RESERVED_SHARED_BYTES},
};

struct op *emit(struct decoder *decoder, handler *run)
{
    struct op *op = ARENA_APPEND(decoder->scratch, decoder->ops, decoder->op_count);

    *op = (struct op){.run = run, .line = decoder->line, .file = decoder->file};
    return op;
}

void set_values(struct op *op, const ref *values, uint32_t count, bool are_results)
{
    for (uint32_t index = 0; index < count; index++)
        op->operands[index] = values[index];
    op->count = count;
    op->outputs = are_results ? (1U << count) - 1 : 0;
}

ref temporary(struct decoder *decoder, enum width width)
{
    *ARENA_APPEND(decoder->scratch, decoder->widths, decoder->register_count) = width;
    return (decoder->register_count - 1) * BASE_COUNT + BASE_FRAME;
}

enum width type_width(enum type type)
{
    return type == TYPE_pred ? WIDTH_PREDICATE : type_bytes(type) == 8 ? WIDTH_64 : WIDTH_32;
}

static ref constant(struct decoder *decoder, struct constant value, enum width width)
{
    value.bytes = width == WIDTH_64 ? 8 : 4;
    return linker_constant(decoder->linker, value);
}

ref number(struct decoder *decoder, uint64_t value, enum width width)
{
    if (width != WIDTH_64)
        value = width == WIDTH_PREDICATE && value ? ALL_LANES : (uint32_t)value;
    return value ? constant(decoder, (struct constant){CONSTANT_NUMBER, .value = value}, width)
                 : REF_ZERO;
}

ref number32(struct decoder *decoder, uint32_t value)
{
    return number(decoder, value, WIDTH_32);
}

/* Keeps the bits, and fills new ones with zeros. */
static ref resized(struct decoder *decoder, ref value, enum width from, enum width to)
{
    if (from == to)
        return value;
    REQUIRE(decoder, from != WIDTH_PREDICATE && to != WIDTH_PREDICATE);
    return COMPUTE(decoder, to == WIDTH_64 ? ROW_widen_unsigned : ROW_low_half, value);
}

ref extended(struct decoder *decoder, ref value, enum type type, enum width width)
{
    bool is_signed = type_kind(type) == KIND_SIGNED;
    unsigned unused = type_bytes(type) < 4 && type != TYPE_pred ? 32 - 8 * type_bytes(type) : 0;

    if (unused)
        value = is_signed
                    ? COMPUTE(decoder, ROW_extend_signed, value, number32(decoder, unused))
                    : COMPUTE(decoder, ROW_and32, value, number32(decoder, UINT32_MAX >> unused));
    if (is_signed && width == WIDTH_64 && type_width(type) == WIDTH_32)
        return COMPUTE(decoder, ROW_widen_signed, value);
    return resized(decoder, value, type_width(type), width);
}

static ref read_clock(struct decoder *decoder, enum width width)
{
    ref result = temporary(decoder, width);
    struct op *op = emit(decoder, run_clock);

    REQUIRE(decoder, width != WIDTH_PREDICATE);
    set_values(op, &result, 1, true);
    op->type = width == WIDTH_64 ? TYPE_u64 : TYPE_u32;
    op->polls = true;
    return result;
}

static ref special_register(struct decoder *decoder, const struct operand *operand,
                            enum width width)
{
    const ref rows[] = {
        offsetof(struct warp, thread) + BASE_WARP, offsetof(struct block, place) + BASE_BLOCK,
        offsetof(struct warp, number) + BASE_WARP, offsetof(struct block, processor) + BASE_BLOCK};
    int which = slice_among(operand->name, "%tid|%ctaid|%warpid|%smid");
    int part = slice_among(operand->part, "x|y|z");

    if (which >= 0) {
        REQUIRE(decoder, (part >= 0) == (which < 2));
        return resized(decoder, rows[which] + (part < 0 ? 0 : part * ROW_BYTES), WIDTH_32, width);
    }
    if (slice_among(operand->name, "%clock|%clock64|%globaltimer|%globaltimer_lo") >= 0)
        return read_clock(decoder, width);
    for (size_t index = 0; index < sizeof special_constants / sizeof *special_constants; index++) {
        struct constant value = {special_constants[index].kind,
                                 .value =
                                     special_constants[index].value + (part < 0 ? 0 : 4 * part)};

        if (slice_among(operand->name, special_constants[index].names) >= 0 &&
            (part >= 0) == (index < 2))
            return constant(decoder, value, width);
    }
    if (slice_among(operand->name,
                    "%gridid|%clock_hi|%globaltimer_hi|%is_explicit_cluster|%clusterid|%nclusterid|"
                    "%cluster_ctaid|%cluster_nctaid|%cluster_ctarank|%cluster_nctarank|"
                    "%aggr_smem_size|%current_graph_exec") >= 0 ||
        slice_starts(operand->name, "%envreg") || slice_starts(operand->name, "%pm"))
        refuse(decoder);
    reader_fail(&decoder->reader, "'%.*s' is not declared", SLICE_ARGUMENTS(operand->name));
}

static ref address_of(struct decoder *decoder, const struct binding *binding, uint64_t offset,
                      enum width width)
{
    struct constant address = {CONSTANT_NUMBER, .value = binding->value};

    REQUIRE(decoder, width != WIDTH_PREDICATE && binding->kind != BOUND_LABEL);
    if (binding->kind == BOUND_LOCAL && decoder->function->symbol->kind != SYMBOL_KERNEL)
        return resized(decoder,
                       COMPUTE(decoder, ROW_add32, REF_LOCAL_START,
                               number32(decoder, binding->value + offset)),
                       WIDTH_32, width);
    if (binding->kind == BOUND_PARAMETER)
        address.value += PARAMETER_ADDRESSES;
    if (binding->kind == BOUND_SYMBOL)
        address = linker_address(decoder, binding->symbol);
    address.value += offset;
    return constant(decoder, address, width);
}

ref source(struct decoder *decoder, const struct operand *operand, enum type type)
{
    enum width width = type_width(type);

    REQUIRE(decoder, operand->kind <= OPERAND_NUMBER && type && type != TYPE_b128 &&
                         (!operand->is_negated || type == TYPE_pred));
    if (operand->kind == OPERAND_NUMBER)
        return number(decoder, number_as(operand->number, type) ^ operand->is_negated, width);

    const struct binding *binding = scope_find(decoder, decoder->scope, operand->name);

    if (!binding)
        return special_register(decoder, operand, width);
    if (binding->kind != BOUND_REGISTER)
        return address_of(decoder, binding, operand->number.bits, width);
    REQUIRE(decoder, binding->type && !operand->part.length && !operand->number.bits);

    ref value = resized(decoder, binding->value, type_width(binding->type), width);

    return operand->is_negated ? logic(decoder, LOGIC_NOT, value, REF_ZERO) : value;
}

void assign(struct decoder *decoder, const struct operand *operand, ref value, enum type type)
{
    REQUIRE(decoder, operand->kind == OPERAND_NAME && !operand->part.length && type);
    if (slice_is(operand->name, "_"))
        return;

    const struct binding *binding = scope_find(decoder, decoder->scope, operand->name);

    if (!binding)
        reader_fail(&decoder->reader, "'%.*s' is not declared", SLICE_ARGUMENTS(operand->name));
    REQUIRE(decoder, binding->kind == BOUND_REGISTER && binding->type);

    enum width width = type_width(binding->type);

    value = type_bytes(binding->type) > type_bytes(type)
                ? extended(decoder, value, type, width)
                : resized(decoder, value, type_width(type), width);
    if (width == WIDTH_PREDICATE)
        logic(decoder, LOGIC_LEFT, value, REF_ZERO);
    else
        COMPUTE(decoder, width == WIDTH_64 ? ROW_move64 : ROW_move32, value);
    last_op(decoder)->operands[0] = binding->value;
}
