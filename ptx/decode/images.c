/* The instructions for textures and surfaces. */
#include "decode/decoder.h"
#include "run/machine.h"

constexpr int LAYER_OF_TEXTURE = 3;
constexpr int LAYER_OF_SURFACE = 2;

/* Moves the coordinates to the warp's scratch rows, and returns the geometry. */
static enum geometry offer_coordinates(struct decoder *decoder, struct instruction *instruction,
                                       const struct operand *brackets, enum type type,
                                       int layer_row)
{
    int which = take(instruction, "1d|2d|3d|cube|a1d|a2d|a3d|acube");
    bool is_layered = which > GEOMETRY_CUBE;
    enum geometry geometry = which % (GEOMETRY_CUBE + 1);
    uint32_t axes = geometry == GEOMETRY_CUBE ? 3 : geometry + 1;
    ref rows[4] = {};

    REQUIRE(decoder, which >= 0 && brackets->kind == OPERAND_ADDRESS && brackets->count == 2 &&
                         type_width(type) == WIDTH_32);

    const struct operand *vector = &brackets->items[1];
    const struct operand *coordinates = vector->kind == OPERAND_VECTOR ? vector->items : vector;

    REQUIRE(decoder, (vector->kind == OPERAND_VECTOR ? vector->count : 1) >= axes + is_layered);
    for (uint32_t axis = 0; axis < axes; axis++)
        rows[axis] = source(decoder, &coordinates[axis + is_layered], type);
    if (is_layered)
        rows[layer_row] = source(decoder, coordinates, TYPE_u32);
    for (int index = 0; index < 4; index++) {
        COMPUTE(decoder, ROW_move32, rows[index]);
        last_op(decoder)->operands[0] =
            offsetof(struct warp, scratch) + index * ROW_BYTES + BASE_WARP;
    }
    return geometry;
}

/* The old references, which a module declares, are not supported: only objects are. */
static ref handle_in(struct decoder *decoder, const struct operand *brackets)
{
    const struct binding *binding = scope_find(decoder, decoder->scope, brackets->items->name);

    REQUIRE(decoder, binding && binding->kind == BOUND_REGISTER);
    return source(decoder, brackets->items, TYPE_b64);
}

void lower_texture(struct decoder *decoder, struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    uint32_t count;
    const struct operand *values = take_values(decoder, instruction, operands, &count);
    ref rows[4];

    /* With no mipmaps, every level is the first. */
    REQUIRE(decoder, instruction->operand_count == 2U + take_flag(instruction, "level") &&
                         count == 4 && type_bytes(instruction->types[0]) == 4 &&
                         !operands->partner && type_kind(instruction->types[0]) != KIND_SMALL);

    enum geometry geometry = offer_coordinates(decoder, instruction, &operands[1],
                                               instruction->types[1], LAYER_OF_TEXTURE);
    struct op *op = emit_windowed(decoder, run_texture, handle_in(decoder, &operands[1]));

    for (uint32_t index = 0; index < count; index++)
        rows[index] = temporary(decoder, WIDTH_32);
    set_values(op, rows, count, true);
    op->mode = geometry;
    op->type = instruction->types[1];
    for (uint32_t index = 0; index < count; index++)
        assign(decoder, &values[index], rows[index], TYPE_b32);
}

void lower_surface(struct decoder *decoder, struct instruction *instruction)
{
    bool writes = slice_is(instruction->opcode, "sust");
    const struct operand *brackets = &instruction->operands[!writes];
    enum type type = instruction->types[0];
    int edge = take(instruction, "trap|clamp|zero");
    uint32_t count;
    const struct operand *values =
        take_values(decoder, instruction, &instruction->operands[writes], &count);
    ref rows[4];

    take(instruction, "ca|cg|cs|cv|wb|wt");
    REQUIRE(decoder, instruction->operand_count == 2 && take_flag(instruction, "b"));
    REQUIRE(decoder, offer_coordinates(decoder, instruction, brackets, TYPE_s32,
                                       LAYER_OF_SURFACE) != GEOMETRY_CUBE);
    for (uint32_t index = 0; index < count; index++)
        rows[index] =
            writes ? source(decoder, &values[index], type) : temporary(decoder, type_width(type));

    struct op *op = emit_windowed(decoder, run_surface, handle_in(decoder, brackets));

    set_values(op, rows, count, !writes);
    op->mode = edge < 0 ? SURFACE_TRAP : edge;
    op->type = type;
    for (uint32_t index = 0; !writes && index < count; index++)
        assign(decoder, &values[index], rows[index], type);
}
