/* The instructions for tensor cores: mma and wmma, and their loads and stores. */
#include "run/matrices.h"

#include "decode/decoder.h"
#include "run/machine.h"

#define SHAPE_WORDS "m16n8k4|m16n8k8|m16n8k16|m16n8k32|m8n8k16|m16n16k8|m16n16k16|m32n8k16|m8n32k16"

static ref fragment_row(enum matrix_role role, uint32_t word)
{
    uint32_t row = (role < MATRIX_C ? role : MATRIX_C) * FRAGMENT_WORDS + word;

    return offsetof(struct block, fragments) + row * ROW_BYTES + BASE_BLOCK;
}

/* Takes the shape, if there is one, and waits for all the lanes. */
static struct matrix_shape *begin(struct decoder *decoder, struct instruction *instruction)
{
    static const uint8_t sizes[][3] = {{16, 8, 4},   {16, 8, 8},  {16, 8, 16},
                                       {16, 8, 32},  {8, 8, 16},  {16, 16, 8},
                                       {16, 16, 16}, {32, 8, 16}, {8, 32, 16}};
    struct matrix_shape *shape =
        arena_take(&decoder->function->symbol->module->arena, sizeof *shape);
    int which = take(instruction, SHAPE_WORDS);

    for (int role = 0; which >= 0 && role < MATRIX_ROLES; role++) {
        shape->fragments[role].rows = sizes[which][role == MATRIX_B ? 2 : 0];
        shape->fragments[role].columns = sizes[which][role == MATRIX_A ? 2 : 1];
    }
    shape->is_opaque = slice_is(instruction->opcode, "wmma");
    shape->saturates = take_flag(instruction, "satfinite");
    take(instruction, "sync");
    take(instruction, "aligned");
    emit_warp_barrier(decoder, &(struct operand){OPERAND_NUMBER, .number.bits = ALL_LANES});
    return shape;
}

static void describe(struct decoder *decoder, struct matrix_shape *shape, enum matrix_role role,
                     const struct operand *vector, enum type type)
{
    struct fragment *fragment = &shape->fragments[role];
    const char *types = role < MATRIX_C ? "s8|u8|f16|bf16|tf32" : "s32|f16|f32";
    uint32_t needed = fragment->rows * fragment->columns * type_bytes(type);
    uint32_t held = vector->count * ROW_BYTES;

    /* wmma has some of its elements twice. */
    REQUIRE(decoder, slice_among(type_name(type), types) >= 0 && vector->kind == OPERAND_VECTOR &&
                         vector->count <= FRAGMENT_WORDS && needed > 0 &&
                         (shape->is_opaque ? held >= needed : held == needed));
    fragment->type = type;
    fragment->words = vector->count;
}

static void offer(struct decoder *decoder, enum matrix_role role, const struct operand *vector)
{
    for (uint32_t word = 0; word < vector->count; word++) {
        COMPUTE(decoder, ROW_move32, source(decoder, &vector->items[word], TYPE_b32));
        last_op(decoder)->operands[0] = fragment_row(role, word);
    }
}

/* Not by a move, which would be dropped as if the row never changed. */
static void collect(struct decoder *decoder, enum matrix_role role, const struct operand *vector)
{
    for (uint32_t word = 0; word < vector->count; word++)
        assign(decoder, &vector->items[word], COMPUTE(decoder, ROW_or32, fragment_row(role, word)),
               TYPE_b32);
}

static void emit_transfer(struct decoder *decoder, struct instruction *instruction,
                          const struct matrix_shape *shape, enum matrix_role role, ref stride)
{
    bool writes = role == MATRIX_D;
    const ref rows[] = {
        REF_ZERO,
        generic_address(decoder, &instruction->operands[!writes], take_space(instruction)), stride};

    if (writes)
        offer(decoder, role, &instruction->operands[1]);

    struct op *op = emit_windowed(
        decoder, shape->is_opaque ? run_matrix_transfer : run_tile_transfer, REF_ZERO);

    set_values(op, rows, 3, false);
    op->mode = role;
    op->data = shape;
    if (!writes)
        collect(decoder, role, instruction->operands);
}

void lower_tile_transfer(struct decoder *decoder, struct instruction *instruction)
{
    struct matrix_shape *shape = begin(decoder, instruction);
    bool writes = slice_is(instruction->opcode, "stmatrix");
    enum matrix_role role = writes ? MATRIX_D : MATRIX_C;
    const struct operand *vector = &instruction->operands[writes];
    int doublings = take(instruction, "x1|x2|x4");

    REQUIRE(decoder, take_flag(instruction, "m8n8") && doublings >= 0 &&
                         instruction->types[0] == TYPE_b16 && vector->kind == OPERAND_VECTOR &&
                         vector->count == 1U << doublings);
    shape->fragments[role] = (struct fragment){TYPE_b16, .words = vector->count};
    shape->is_transposed = take_flag(instruction, "trans");
    emit_transfer(decoder, instruction, shape, role, REF_ZERO);
}

static void lower_transfer(struct decoder *decoder, struct instruction *instruction,
                           struct matrix_shape *shape)
{
    int role = take(instruction, "a|b|c|d");

    REQUIRE(decoder, role >= 0);
    describe(decoder, shape, role, &instruction->operands[role == MATRIX_D], instruction->types[0]);
    shape->is_transposed = take(instruction, "row|col") > 0;
    emit_transfer(decoder, instruction, shape, role,
                  instruction->operand_count == 3
                      ? source(decoder, &instruction->operands[2], TYPE_u32)
                      : number32(decoder, shape->is_transposed ? shape->fragments[role].rows
                                                               : shape->fragments[role].columns));
}

void lower_matrix(struct decoder *decoder, struct instruction *instruction)
{
    struct matrix_shape *shape = begin(decoder, instruction);
    const enum type *types = instruction->types;
    bool has_halves = instruction->type_count == 2;

    if (shape->is_opaque && take(instruction, "mma|load|store") > 0) {
        lower_transfer(decoder, instruction, shape);
        return;
    }

    /* mma has one order only, and wmma's loads have dealt with theirs. */
    take(instruction, "row|col");
    take(instruction, "row|col");
    for (enum matrix_role role = MATRIX_A; role < MATRIX_D; role++) {
        describe(decoder, shape, role, &instruction->operands[role + 1],
                 !has_halves        ? types[role + 1]
                 : role == MATRIX_C ? types[1]
                                    : TYPE_f16);
        offer(decoder, role, &instruction->operands[role + 1]);
    }
    describe(decoder, shape, MATRIX_D, instruction->operands, types[0]);
    emit(decoder, run_matrix_product)->data = shape;
    collect(decoder, MATRIX_D, instruction->operands);
}
