#include "run/matrices.h"

#include "run/machine.h"
#include "run/memory.h"
#include "vector/numbers.h"

constexpr int MAX_ELEMENTS = 512;

/* One fragment of the instruction that runs. */
struct held {
    struct fragment fragment;
    enum matrix_role role;
    bool is_opaque;
    unsigned bytes, count; /* of each element, and how many each lane has */
    uint32_t (*words)[LANES];
};

static struct held held_by(const struct op *op, const struct warp *warp, enum matrix_role role)
{
    const struct matrix_shape *shape = op->data;
    struct fragment fragment = shape->fragments[role];
    unsigned bytes = type_bytes(fragment.type);

    return (struct held){fragment,
                         role,
                         shape->is_opaque,
                         bytes,
                         fragment.words * 4 / bytes,
                         warp->block->fragments + LEAST(role, MATRIX_C) * FRAGMENT_WORDS};
}

static void *element_at(const struct held *held, unsigned lane, unsigned element)
{
    return (char *)&held->words[element * held->bytes / 4][lane] + element * held->bytes % 4;
}

/* Where a lane's element is in the matrix, counted row by row. */
static unsigned index_of(const struct held *held, unsigned lane, unsigned element)
{
    unsigned columns = held->fragment.columns;
    unsigned run = held->role >= MATRIX_C ? 2 : 4 / held->bytes;
    unsigned piece = element / run;
    unsigned bands = held->role == MATRIX_B ? 1 : held->fragment.rows / 8;
    unsigned across = lane / 4 + piece % bands * 8;
    unsigned along = (piece / bands * 4 + lane % 4) * run + element % run;

    if (held->is_opaque)
        return (element * LANES + lane) % (held->fragment.rows * columns);
    return held->role == MATRIX_B ? along * columns + across : across * columns + along;
}

static double widened(const void *bytes, enum type type)
{
    switch (type) {
    case TYPE_s8:
        return *(const int8_t *)bytes;
    case TYPE_u8:
        return *(const uint8_t *)bytes;
    case TYPE_s32:
        return *(const s32 *)bytes;
    case TYPE_f16:
        return small_float_widen(*(const u16 *)bytes, SMALL_F16);
    case TYPE_bf16:
        return small_float_widen(*(const u16 *)bytes, SMALL_BF16);
    default:
        return float_from_bits(*(const u32 *)bytes & (type == TYPE_tf32 ? ~0x1fffU : ~0U));
    }
}

static void narrow(void *bytes, enum type type, double value, bool saturates)
{
    if (type == TYPE_f16)
        *(u16 *)bytes =
            small_float_narrow(rounded_to_odd(value, 0), SMALL_F16, ROUND_NEAREST, false);
    else if (type == TYPE_f32)
        *(f32 *)bytes = canonical((f32)value);
    else
        *(u32 *)bytes = (s64)(saturates ? fmax(fmin(value, INT32_MAX), INT32_MIN) : value);
}

const struct op *run_matrix_product(const struct op *op, struct warp *warp)
{
    const struct matrix_shape *shape = op->data;
    const struct held result = held_by(op, warp, MATRIX_D);
    const unsigned columns = result.fragment.columns;
    const unsigned depth = shape->fragments[MATRIX_A].columns;
    double values[MATRIX_D][MAX_ELEMENTS];

    for (enum matrix_role role = MATRIX_A; role < MATRIX_D; role++) {
        const struct held held = held_by(op, warp, role);

        for (unsigned element = 0; element < held.count; element++)
            for (unsigned lane = 0; lane < LANES; lane++)
                values[role][index_of(&held, lane, element)] =
                    widened(element_at(&held, lane, element), held.fragment.type);
    }
    for (unsigned element = 0; element < result.count; element++)
        for (unsigned lane = 0; lane < LANES; lane++) {
            unsigned index = index_of(&result, lane, element);
            const double *row = &values[MATRIX_A][index / columns * depth];
            const double *column = &values[MATRIX_B][index % columns];
            double sum = values[MATRIX_C][index];

            for (unsigned step = 0; step < depth; step++)
                sum += row[step] * column[step * columns];
            narrow(element_at(&result, lane, element), result.fragment.type, sum, shape->saturates);
        }
    return warp_charge(op, warp, result.count * depth * 8);
}

const struct op *run_matrix_transfer(const struct op *op, struct warp *warp)
{
    const struct matrix_shape *shape = op->data;
    const struct held held = held_by(op, warp, op->mode);

    for (unsigned element = 0; element < held.count; element++)
        FOR_EACH_LANE (lane, warp->active) {
            unsigned index = index_of(&held, lane, element);
            uint64_t row = index / held.fragment.columns;
            uint64_t column = index % held.fragment.columns;
            uint64_t stride = row32(op, warp, 2)[lane];
            uint64_t offset = shape->is_transposed ? column * stride + row : row * stride + column;

            if (!memory_copy((struct access){op, warp, (int)lane},
                             row64(op, warp, 1)[lane] + offset * held.bytes,
                             element_at(&held, lane, element), held.bytes, op->mode == MATRIX_D))
                return STOP;
        }
    return warp_charge(op, warp, held.count * LANES);
}

const struct op *run_tile_transfer(const struct op *op, struct warp *warp)
{
    const struct matrix_shape *shape = op->data;
    const struct held held = held_by(op, warp, op->mode);

    for (unsigned element = 0; element < held.count; element++)
        FOR_EACH_LANE (lane, warp->active) {
            const unsigned place[] = {lane / 4, lane % 4 * 2 + element % 2};
            uint64_t row = row64(op, warp, 1)[element / 2 * 8 + place[shape->is_transposed]];

            if (!memory_copy((struct access){op, warp, (int)lane},
                             row + place[!shape->is_transposed] * held.bytes,
                             element_at(&held, lane, element), held.bytes, op->mode == MATRIX_D))
                return STOP;
        }
    return warp_charge(op, warp, held.count * LANES);
}
