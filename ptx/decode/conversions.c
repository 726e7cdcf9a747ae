/* Moves, and conversions between types and between state spaces. */
#include "decode/decoder.h"

static bool is_integer(enum type type)
{
    return type_kind(type) < KIND_FLOAT;
}

int small_count(enum type type)
{
    return type == TYPE_f16 || type == TYPE_bf16 ? 1 : 2;
}

static enum type small_element(enum type type)
{
    return type == TYPE_f16x2 ? TYPE_f16 : type == TYPE_bf16x2 ? TYPE_bf16 : type;
}

static unsigned small_bits(enum type type)
{
    return 8 * type_bytes(type) / small_count(type);
}

ref small_widened(struct decoder *decoder, ref value, enum type type, int which, bool flushes)
{
    enum type element = small_element(type);
    ref shift = number32(decoder, which * small_bits(type));

    REQUIRE(decoder, type != TYPE_tf32);
    if (element == TYPE_f16)
        return COMPUTE(decoder, ROW_f32_from_f16,
                       flushes ? COMPUTE(decoder, ROW_flush_f16, value) : value, shift);
    if (element == TYPE_bf16)
        return COMPUTE(decoder, ROW_f32_from_bf16, value, shift);
    return COMPUTE(decoder, ROW_widen_small, value, shift, number32(decoder, element));
}

static ref inserted(struct decoder *decoder, ref whole, ref part, unsigned start, unsigned bits)
{
    return COMPUTE(decoder, ROW_bfi32, part, whole, number32(decoder, start),
                   number32(decoder, bits));
}

ref small_narrowed(struct decoder *decoder, struct instruction *instruction, const ref floats[2],
                   enum type type, enum rounding rounding)
{
    enum type element = small_element(type);
    int limit = take(instruction, "sat|relu");
    bool saturates = take_flag(instruction, "satfinite");
    ref result = REF_ZERO;

    REQUIRE(decoder, type != TYPE_tf32);
    for (int which = 0; which < small_count(type); which++) {
        ref part = limit < 0 ? floats[which]
                             : COMPUTE(decoder, limit ? ROW_relu : ROW_saturate_f32, floats[which]);

        if (rounding == ROUND_NEAREST && !saturates && small_bits(type) == 16)
            part =
                COMPUTE(decoder, element == TYPE_f16 ? ROW_f16_from_f32 : ROW_bf16_from_f32, part);
        else
            part = COMPUTE(decoder, ROW_narrow_to_small, part, number32(decoder, element),
                           number32(decoder, rounding), number32(decoder, saturates));
        result = which ? inserted(decoder, result, part, small_bits(type), small_bits(type)) : part;
    }
    return result;
}

/* mov with a vector on the right. */
static ref packed(struct decoder *decoder, const struct operand *vector, unsigned part_bits)
{
    ref words[2] = {};

    for (uint32_t index = 0; index < vector->count; index++) {
        ref part = source(decoder, &vector->items[index], TYPE_b32);
        unsigned start = index * part_bits;

        words[start / 32] =
            start % 32 ? inserted(decoder, words[start / 32], part, start % 32, part_bits) : part;
    }
    return vector->count * part_bits == 64 ? COMPUTE(decoder, ROW_join_halves, words[0], words[1])
                                           : words[0];
}

static void unpack(struct decoder *decoder, const struct operand *vector, ref whole,
                   unsigned part_bits)
{
    ref parts[4];

    for (uint32_t index = 0; index < vector->count; index++) {
        unsigned start = index * part_bits;

        parts[index] = vector->count * part_bits == 64
                           ? COMPUTE(decoder, start < 32 ? ROW_low_half : ROW_high_half, whole)
                           : whole;
        if (start % 32)
            parts[index] =
                COMPUTE(decoder, ROW_shr_u32, parts[index], number32(decoder, start % 32));
    }
    for (uint32_t index = 0; index < vector->count; index++)
        assign(decoder, &vector->items[index], parts[index],
               part_bits == 32   ? TYPE_b32
               : part_bits == 16 ? TYPE_b16
                                 : TYPE_b8);
}

void lower_move(struct decoder *decoder, struct instruction *instruction)
{
    const struct operand *to = &instruction->operands[0];
    const struct operand *from = &instruction->operands[1];
    const struct operand *vector = to->kind == OPERAND_VECTOR ? to : from;
    enum type type = instruction->types[0];

    REQUIRE(decoder, instruction->operand_count == 2);
    if (vector->kind != OPERAND_VECTOR) {
        assign(decoder, to, source(decoder, from, type), type);
        return;
    }
    REQUIRE(decoder, (vector->count == 1 || vector->count == 2 || vector->count == 4) &&
                         type_bytes(type) >= vector->count && type != TYPE_b128 &&
                         type_bytes(type) <= 4 * vector->count);

    unsigned part_bits = 8 * type_bytes(type) / vector->count;

    if (vector == to)
        unpack(decoder, to, source(decoder, from, type), part_bits);
    else
        assign(decoder, to, packed(decoder, from, part_bits), type);
}

static ref clamped(struct decoder *decoder, ref value, enum type from, enum type to)
{
    bool is_signed = type_kind(to) == KIND_SIGNED;
    uint64_t greatest = UINT64_MAX >> (64 - 8 * type_bytes(to) + is_signed);

    value = extended(decoder, value, from, WIDTH_64);
    if (type_kind(from) == KIND_SIGNED)
        value = COMPUTE(decoder, ROW_max_s64, value,
                        number(decoder, is_signed ? ~greatest : 0, WIDTH_64));
    value =
        COMPUTE(decoder, is_signed && type_kind(from) == KIND_SIGNED ? ROW_min_s64 : ROW_min_u64,
                value, number(decoder, greatest, WIDTH_64));
    return type_width(to) == WIDTH_64 ? value : COMPUTE(decoder, ROW_low_half, value);
}

/* The type of 32 or 64 bits that has a row for converting `type`. */
static enum type promoted(enum type type)
{
    if (!is_integer(type) || type_bytes(type) >= 4)
        return type;
    return type_kind(type) == KIND_SIGNED ? TYPE_s32 : TYPE_u32;
}

static ref converted(struct decoder *decoder, ref value, enum type from, enum type to)
{
    struct instruction plain = {slice_of("cvt"), .types = {to, from}, .type_count = 2};

    return COMPUTE(decoder, row_for(decoder, &plain), value);
}

/* A float that rounds to a small format as the value itself would. */
static ref as_float(struct decoder *decoder, ref value, enum type from, bool flushes)
{
    if (is_integer(from))
        return COMPUTE(decoder,
                       type_kind(from) == KIND_SIGNED ? ROW_odd_from_s64 : ROW_odd_from_u64,
                       extended(decoder, value, from, WIDTH_64));
    if (from == TYPE_f64)
        return COMPUTE(decoder, ROW_odd_from_f64, value);
    if (flushes) {
        value = COMPUTE(decoder, ROW_copy_f32, value);
        set_rounding(decoder, ROUND_NEAREST, true);
    }
    return value;
}

static ref convert_to_pair(struct decoder *decoder, struct instruction *instruction, int rounding)
{
    enum type from = instruction->types[1];
    bool is_from_pair = type_kind(from) == KIND_SMALL;
    ref floats[2];

    REQUIRE(decoder,
            (is_from_pair || from == TYPE_f32) && instruction->operand_count == 3U - is_from_pair);
    for (int which = 0; which < 2; which++) {
        floats[which] = source(decoder, &instruction->operands[is_from_pair ? 1 : 2 - which], from);
        if (is_from_pair)
            floats[which] = small_widened(decoder, floats[which], from, which, false);
    }
    return small_narrowed(decoder, instruction, floats, instruction->types[0], rounding);
}

static ref convert_scalar(struct decoder *decoder, struct instruction *instruction, int rounding)
{
    enum type to = instruction->types[0];
    enum type from = instruction->types[1];
    int to_whole = take(instruction, "rni|rzi|rmi|rpi");
    bool flushes = take_flag(instruction, "ftz");
    ref value = source(decoder, &instruction->operands[1], from);

    if (is_integer(from) && is_integer(to))
        return take_flag(instruction, "sat") ? clamped(decoder, value, from, to)
               : type_bytes(to) > type_bytes(from) || type_width(to) != type_width(from)
                   ? extended(decoder, value, from, type_width(to))
                   : value;
    if (type_kind(from) == KIND_SMALL) {
        value = small_widened(decoder, value, from, 0, false);
        from = TYPE_f32;
    }
    if (to_whole >= 0 && !(is_integer(to) && to_whole == ROUND_TO_ZERO)) {
        REQUIRE(decoder, !is_integer(from));
        value = COMPUTE(decoder, (from == TYPE_f32 ? ROW_nearest_f32 : ROW_nearest_f64) + to_whole,
                        value);
        set_rounding(decoder, ROUND_NEAREST, flushes);
    }
    if (type_kind(to) == KIND_SMALL)
        return small_narrowed(decoder, instruction,
                              (const ref[2]){as_float(decoder, value, from, flushes)}, to,
                              rounding);
    if (is_integer(from))
        value = extended(decoder, value, from, type_width(from));
    if (from != to || flushes) {
        value = converted(decoder, value, promoted(from), promoted(to));
        set_rounding(decoder, rounding, flushes);
    }
    if (take_flag(instruction, "sat") && !is_integer(to))
        value = COMPUTE(decoder, to == TYPE_f32 ? ROW_saturate_f32 : ROW_saturate_f64, value);
    if (promoted(to) == to)
        return value;
    value = clamped(decoder, value, promoted(to), to);
    if (from != TYPE_f64)
        return value;

    /* Of a double's NaN, hardware makes the highest bit alone. */
    ref given = source(decoder, &instruction->operands[1], from);

    return COMPUTE(decoder, ROW_select32, value,
                   number32(decoder, type_bytes(to) == 1 ? 0x80 : 0x8000),
                   COMPUTE(decoder, ROW_num_f64, given, given));
}

void lower_conversion(struct decoder *decoder, struct instruction *instruction)
{
    enum type to = instruction->types[0];
    enum type from = instruction->types[1];

    REQUIRE(decoder, instruction->type_count == 2 && instruction->operand_count >= 2 &&
                         type_bytes(to) > 0 && type_bytes(from) > 0 && to != TYPE_b128);
    if (to == TYPE_tf32) {
        lower_arithmetic(decoder, instruction);
        return;
    }

    bool is_pair = type_kind(to) == KIND_SMALL && small_count(to) == 2;
    int rounding = take(instruction, ROUNDING_WORDS);

    REQUIRE(decoder, is_pair || instruction->operand_count == 2);
    assign(decoder, instruction->operands,
           (is_pair ? convert_to_pair : convert_scalar)(decoder, instruction,
                                                        rounding < 0 ? 0 : rounding),
           to);
}

static ref is_in(struct decoder *decoder, ref high_half, uint64_t start)
{
    return COMPUTE(decoder, ROW_eq32, high_half, number32(decoder, start >> 32));
}

static ref test_space(struct decoder *decoder, ref address, enum space space)
{
    ref high = COMPUTE(decoder, ROW_high_half, address);

    REQUIRE(decoder, space != SPACE_CONST);
    if (space != SPACE_GLOBAL)
        return is_in(decoder, high,
                     space == SPACE_PARAM ? PARAMETER_ADDRESSES : space_start(space));
    return logic(decoder, ~LOGIC_OR & 15, is_in(decoder, high, SHARED_ADDRESSES),
                 is_in(decoder, high, LOCAL_ADDRESSES));
}

void lower_address_conversion(struct decoder *decoder, struct instruction *instruction)
{
    enum space space = take_space(instruction);
    bool is_from_generic = take_flag(instruction, "to");

    REQUIRE(decoder, instruction->operand_count == 2 && space != SPACE_GENERIC);

    ref address = source(decoder, &instruction->operands[1], TYPE_u64);

    if (slice_is(instruction->opcode, "isspacep")) {
        assign(decoder, instruction->operands, test_space(decoder, address, space), TYPE_pred);
        return;
    }
    if (space_start(space))
        address = COMPUTE(decoder, is_from_generic ? ROW_sub64 : ROW_add64, address,
                          number(decoder, space_start(space), WIDTH_64));
    assign(decoder, instruction->operands, address, TYPE_u64);
}
