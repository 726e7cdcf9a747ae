/* Comparing, and choosing by the result. */
#include "decode/decoder.h"

/* Each comparison as one that has a row. */
static const struct comparison {
    const char *words, *row;
    bool swaps, inverts;
} of_integers[] = {{"eq", "eq", false, false},
                   {"ne", "eq", false, true},
                   {"lt|lo", "lt", false, false},
                   {"gt|hi", "lt", true, false},
                   {"ge|hs", "lt", false, true},
                   {"le|ls", "lt", true, true},
                   {}},
  of_floats[] = {
      {"eq", "eq", false, false},   {"neu", "eq", false, true},  {"ne", "ne", false, false},
      {"equ", "ne", false, true},   {"lt", "lt", false, false},  {"geu", "lt", false, true},
      {"gt", "lt", true, false},    {"leu", "lt", true, true},   {"le", "le", false, false},
      {"gtu", "le", false, true},   {"ge", "le", true, false},   {"ltu", "le", true, true},
      {"num", "num", false, false}, {"nan", "num", false, true}, {}};

static ref compare(struct decoder *decoder, const struct comparison *how, enum type type,
                   const ref values[2], bool flushes)
{
    struct instruction plain = {slice_of("setp"), {slice_of(how->row)}, {type}, 1, .type_count = 1};
    ref result =
        COMPUTE(decoder, row_for(decoder, &plain), values[how->swaps], values[!how->swaps]);

    last_op(decoder)->inverts = how->inverts;
    last_op(decoder)->flushes = flushes;
    return result;
}

/* What `set` gives for true, in one element of the type. */
static uint32_t truth_in(enum type type, bool is_pair)
{
    if (type == TYPE_f32)
        return float_to_bits(1);
    if (type_kind(type) != KIND_SMALL)
        return is_pair ? UINT16_MAX : UINT32_MAX;
    return small_float_narrow(1, type == TYPE_f16 || type == TYPE_f16x2 ? SMALL_F16 : SMALL_BF16,
                              ROUND_NEAREST, false);
}

static void assign_truths(struct decoder *decoder, const struct instruction *instruction,
                          const ref truths[2], bool is_pair)
{
    enum type type = instruction->types[0];
    uint32_t truth = truth_in(type, is_pair);
    ref result = COMPUTE(decoder, ROW_select32, number32(decoder, truth), REF_ZERO, truths[0]);

    if (is_pair)
        result = COMPUTE(
            decoder, ROW_or32, result,
            COMPUTE(decoder, ROW_select32, number32(decoder, truth << 16), REF_ZERO, truths[1]));
    REQUIRE(decoder, type_width(type) == WIDTH_32);
    assign(decoder, instruction->operands, result, type);
}

void lower_comparison(struct decoder *decoder, struct instruction *instruction)
{
    static const uint8_t tables[] = {LOGIC_AND, LOGIC_OR, LOGIC_XOR};
    const struct operand *operands = instruction->operands;
    bool gives_value = slice_is(instruction->opcode, "set");
    enum type type = instruction->types[gives_value];
    bool is_small = type_kind(type) == KIND_SMALL;
    bool is_pair = is_small && small_count(type) == 2;
    bool flushes = take_flag(instruction, "ftz");
    int combination = take(instruction, "and|or|xor");
    const struct comparison *how = type_kind(type) >= KIND_FLOAT ? of_floats : of_integers;
    ref truths[2] = {};

    while (how->words && !take_flag(instruction, how->words))
        how++;
    REQUIRE(decoder, how->words && instruction->operand_count == 3U + (combination >= 0));

    const ref values[] = {source(decoder, &operands[1], type), source(decoder, &operands[2], type)};

    for (int half = 0; is_small && half <= is_pair; half++)
        truths[half] =
            compare(decoder, how, TYPE_f32,
                    (const ref[]){small_widened(decoder, values[0], type, half, flushes),
                                  small_widened(decoder, values[1], type, half, flushes)},
                    false);
    if (!is_small)
        truths[0] = compare(decoder, how, type, values, flushes);
    if (operands->partner && !is_pair)
        truths[1] = logic(decoder, LOGIC_NOT, truths[0], REF_ZERO);
    for (int index = 0; combination >= 0 && index <= (is_pair || operands->partner); index++)
        truths[index] = logic(decoder, tables[combination], truths[index],
                              source(decoder, &operands[3], TYPE_pred));
    if (gives_value)
        assign_truths(decoder, instruction, truths, is_pair);
    else
        assign(decoder, operands, truths[0], TYPE_pred);
    if (operands->partner)
        assign(decoder, operands->partner, truths[1], TYPE_pred);
}

void lower_selection(struct decoder *decoder, struct instruction *instruction)
{
    static const struct comparison float_at_least = {"", "le", true, false};
    static const struct comparison integer_at_least = {"", "lt", false, true};
    const struct operand *operands = instruction->operands;
    enum type type = instruction->types[0];
    enum type tested = slice_is(instruction->opcode, "slct") ? instruction->types[1] : TYPE_pred;

    REQUIRE(decoder, instruction->operand_count == 4 && type != TYPE_pred);

    ref condition = source(decoder, &operands[3], tested);

    if (tested != TYPE_pred)
        condition =
            compare(decoder, tested == TYPE_f32 ? &float_at_least : &integer_at_least, tested,
                    (const ref[]){condition, REF_ZERO}, take_flag(instruction, "ftz"));

    ref first = source(decoder, &operands[1], type);
    ref second = source(decoder, &operands[2], type);

    assign(decoder, operands,
           COMPUTE(decoder, type_width(type) == WIDTH_64 ? ROW_select64 : ROW_select32, first,
                   second, condition),
           type);
}
