/* The instructions that are rows of a table, and those that are made of a few rows. */
#include "decode/decoder.h"

#include <string.h>

static const struct {
    const char *pattern;
    enum type result, operands[4];
} rows[ROW_COUNT] = {
#define ROW(name, pattern, R, A, B, C, D, expression)                                              \
    [ROW_##name] = {pattern, TYPE_##R, {TYPE_##A, TYPE_##B, TYPE_##C, TYPE_##D}},
#include "run/rare.def"
#include "vector/common.def"
#undef ROW
    [ROW_select32] = {.result = TYPE_b32},
    [ROW_select64] = {.result = TYPE_b64},
};

static ref emit_computing(struct decoder *decoder, handler *run, enum width width,
                          const ref operands[4])
{
    ref result = temporary(decoder, width);
    struct op *op = emit(decoder, run);

    op->outputs = 1;
    op->operands[0] = result;
    memcpy(op->operands + 1, operands, 4 * sizeof *operands);
    return result;
}

ref compute(struct decoder *decoder, enum row row, const ref operands[4])
{
    ref result = emit_computing(decoder, row_handler(row), type_width(rows[row].result), operands);

    last_op(decoder)->row = row;
    return result;
}

ref logic(struct decoder *decoder, unsigned table, ref left, ref right)
{
    ref result = emit_computing(decoder, run_logic, WIDTH_PREDICATE, (const ref[4]){left, right});

    last_op(decoder)->mode = table;
    return result;
}

void set_rounding(struct decoder *decoder, int rounding, bool flushes)
{
    struct op *op = last_op(decoder);

    op->flushes = flushes;
    if (rounding > ROUND_NEAREST) {
        op->inner = op->run;
        op->run = run_rounded;
        op->mode = rounding;
        op->row = ROW_NONE;
    }
}

/* Takes the pattern's modifiers from `instruction`, whether or not all of it fits. */
static bool fits(struct instruction *instruction, const char *pattern)
{
    uint32_t types = 0;

    while ((pattern = strchr(pattern, '.'))) {
        pattern++;
        if (types < instruction->type_count &&
            slice_among(type_name(instruction->types[types]), pattern) >= 0)
            types++;
        else if (!take_flag(instruction, pattern) && slice_among((struct slice){}, pattern) < 0)
            return false;
    }
    return types == instruction->type_count;
}

enum row row_for(struct decoder *decoder, struct instruction *instruction)
{
    struct instruction best = {.modifier_count = UINT32_MAX};
    enum row chosen = ROW_NONE;

    for (enum row row = ROW_NONE; row < ROW_COUNT && best.modifier_count > 0; row++) {
        const char *pattern = rows[row].pattern;

        if (!pattern || slice_among(instruction->opcode, pattern) < 0)
            continue;

        struct instruction rest = *instruction;

        if (fits(&rest, pattern) && rest.modifier_count < best.modifier_count) {
            best = rest;
            chosen = row;
        }
    }
    REQUIRE(decoder, chosen);
    *instruction = best;
    return chosen;
}

/* Reads the operands after the first, and returns how many there are. */
static uint32_t read_sources(struct decoder *decoder, const struct instruction *instruction,
                             enum row row, enum type stated, ref sources[4])
{
    uint32_t count = 0;

    for (; count < 4 && rows[row].operands[count]; count++) {
        enum type type = rows[row].operands[count];

        REQUIRE(decoder, count + 1 < instruction->operand_count);
        /* A row may take floats as bits. */
        sources[count] = source(decoder, &instruction->operands[count + 1],
                                type_kind(stated) >= KIND_FLOAT ? stated : type);
    }
    REQUIRE(decoder, count + 1 == instruction->operand_count);
    return count;
}

static void lower_small(struct decoder *decoder, struct instruction *instruction)
{
    enum type type = instruction->types[0];
    bool flushes = take_flag(instruction, "ftz");
    ref sources[4] = {};
    ref results[2] = {};

    take(instruction, "rn");
    instruction->types[0] = TYPE_f32;

    enum row row = row_for(decoder, instruction);
    uint32_t count = read_sources(decoder, instruction, row, type, sources);

    REQUIRE(decoder, rows[row].result == TYPE_f32);
    for (int half = 0; half < small_count(type); half++) {
        ref floats[4] = {};

        for (uint32_t index = 0; index < count; index++)
            floats[index] = small_widened(decoder, sources[index], type, half, flushes);
        results[half] = compute(decoder, row == ROW_fma_f32 ? ROW_fma_to_odd : row, floats);
        set_rounding(decoder, ROUND_NEAREST, flushes);
        if (flushes && (type == TYPE_f16 || type == TYPE_f16x2))
            results[half] = COMPUTE(decoder, ROW_flush_for_f16, results[half]);
    }

    assign(decoder, instruction->operands,
           small_narrowed(decoder, instruction, results, type, ROUND_NEAREST), type);
}

static void lower_predicates(struct decoder *decoder, struct instruction *instruction)
{
    static const uint8_t tables[] = {LOGIC_AND, LOGIC_OR, LOGIC_XOR, LOGIC_NOT};
    const struct operand *operands = instruction->operands;
    int which = slice_among(instruction->opcode, "and|or|xor|not");

    REQUIRE(decoder, which >= 0 && instruction->operand_count == 3U - (tables[which] == LOGIC_NOT));

    ref left = source(decoder, &operands[1], TYPE_pred);
    ref right = source(decoder, &operands[instruction->operand_count - 1], TYPE_pred);

    assign(decoder, operands, logic(decoder, tables[which], left, right), TYPE_pred);
}

void lower_arithmetic(struct decoder *decoder, struct instruction *instruction)
{
    enum type stated = instruction->types[0];
    ref sources[4] = {};

    if (stated == TYPE_pred || (type_kind(stated) == KIND_SMALL && stated != TYPE_tf32) ||
        has(instruction, "cc")) {
        (stated == TYPE_pred      ? lower_predicates
         : has(instruction, "cc") ? lower_carried
                                  : lower_small)(decoder, instruction);
        return;
    }

    enum row row = row_for(decoder, instruction);
    enum type type = rows[row].result;

    read_sources(decoder, instruction, row, stated, sources);

    ref result = compute(decoder, row, sources);

    if (type_kind(type) == KIND_FLOAT) {
        set_rounding(decoder, take(instruction, ROUNDING_WORDS), take_flag(instruction, "ftz"));
        if (take_flag(instruction, "sat"))
            result =
                COMPUTE(decoder, type == TYPE_f32 ? ROW_saturate_f32 : ROW_saturate_f64, result);
    }
    assign(decoder, instruction->operands, result, type);
}

/* A difference is a sum with the complement, and its carry is then the opposite of a borrow. */
void lower_carried(struct decoder *decoder, struct instruction *instruction)
{
    enum { ADD, SUBTRACT, MULTIPLY };
    int which = slice_among(instruction->opcode, "add|sub|mad|addc|subc|madc");
    enum type type = instruction->types[0];
    bool is_wide = type_width(type) == WIDTH_64;
    bool keeps_carry = take_flag(instruction, "cc");
    const struct operand *operands = instruction->operands;

    REQUIRE(decoder, which >= 0 && instruction->operand_count == 3U + (which % 3 == MULTIPLY) &&
                         type_bytes(type) >= 4 && type_kind(type) < KIND_FLOAT);

    ref left = source(decoder, &operands[1], type);
    ref right = source(decoder, &operands[2], type);
    ref carry = which > MULTIPLY ? decoder->carry : number32(decoder, which == SUBTRACT);

    if (which % 3 == MULTIPLY) {
        instruction->opcode = slice_of("mul");
        REQUIRE(decoder, !has(instruction, "wide"));
        left = COMPUTE(decoder, row_for(decoder, instruction), left, right);
        right = source(decoder, &operands[3], type);
    }
    if (which % 3 == SUBTRACT)
        right = COMPUTE(decoder, is_wide ? ROW_not64 : ROW_not32, right);

    ref sum = COMPUTE(decoder, is_wide ? ROW_add_carried64 : ROW_add_carried32, left, right, carry);

    if (keeps_carry) {
        COMPUTE(decoder, is_wide ? ROW_carry64 : ROW_carry32, left, right, carry);
        last_op(decoder)->operands[0] = decoder->carry;
    }
    assign(decoder, operands, sum, type);
}
