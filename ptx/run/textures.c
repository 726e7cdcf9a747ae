/* Reading textures, and reading and writing surfaces. */
#include "run/handlers.h"
#include "run/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

constexpr int LAYER = 3;
constexpr int CUBE_FACES = 6;

/* Hardware interpolates with coarse weights. */
constexpr int WEIGHT_BITS = 8;
constexpr int WEIGHT_STEPS = 1 << WEIGHT_BITS;

struct sampler {
    struct access access;
    uint64_t handle;
    struct ptx_texture texture;
};

[[gnu::always_inline]] static inline bool find_texture(struct sampler *sampler, int lane)
{
    struct access *access = &sampler->access;
    struct ptx_device *device = access->warp->block->launch->device;
    uint64_t handle = row64(access->op, access->warp, ADDRESS)[lane];

    access->lane = lane;
    if (handle && handle == sampler->handle)
        return true;
    sampler->handle = handle;

    enum ptx_state state = device->texture(device, handle, &sampler->texture);

    if (state)
        launch_stop(access->op, access->warp, lane, state,
                    "uses the %s texture or surface %#" PRIx64,
                    state == PTX_UNSUPPORTED ? "format of the" : "bad", handle);
    return !state;
}

static uint64_t row_address(const struct ptx_texture *texture, int64_t y, int64_t z)
{
    return texture->address + (z * texture->size[1] + y) * texture->pitch;
}

static int64_t clamped(int64_t index, int64_t size)
{
    return index < 0 ? 0 : index < size ? index : size - 1;
}

/* -1 for the border. */
static inline int64_t within_edges(int64_t index, int64_t size, int edge)
{
    if (index >= 0 && index < size)
        return index;
    if (edge == PTX_BORDER || edge == PTX_CLAMP)
        return edge == PTX_BORDER ? -1 : clamped(index, size);

    int64_t period = edge == PTX_WRAP ? size : 2 * size;

    index = (index % period + period) % period;
    return index < size ? index : period - 1 - index;
}

static uint32_t channel_value(const struct ptx_texture *texture, uint32_t bits)
{
    int unused = 32 - 8 * texture->channel_bytes;
    int32_t whole = (int32_t)(bits << unused) >> unused;

    if (texture->format == PTX_FLOATING)
        return unused ? float_to_bits(small_float_widen(bits, SMALL_F16)) : bits;
    if (!texture->has_unit_values || !unused)
        return texture->format == PTX_SIGNED ? (uint32_t)whole : bits;
    if (texture->format == PTX_UNSIGNED)
        return float_to_bits((float)bits / (float)(UINT32_MAX >> unused));
    return float_to_bits(fmaxf((float)whole / (float)(INT32_MAX >> unused), -1));
}

[[gnu::always_inline]] static inline bool read_texel(const struct sampler *sampler,
                                                     const int64_t place[3], uint32_t values[4])
{
    const struct ptx_texture *texture = &sampler->texture;
    unsigned size = texture->channels * texture->channel_bytes;

    if ((place[0] | place[1] | place[2]) < 0) {
        memcpy(values, texture->border, texture->channels * sizeof *values);
        return true;
    }

    const unsigned char *bytes =
        memory_locate(sampler->access, row_address(texture, place[1], place[2]) + place[0] * size,
                      size, PTX_READ);

    for (int channel = 0; bytes && channel < texture->channels; channel++)
        values[channel] = texture->channel_bytes == 4
                              ? ((const uint32_t *)bytes)[channel]
                              : channel_value(texture, texture->channel_bytes == 2
                                                           ? ((const uint16_t *)bytes)[channel]
                                                           : bytes[channel]);
    return bytes != nullptr;
}

/* Turns a direction into a place on one face, and returns the face. */
static int project_on_cube(float point[3])
{
    float x = point[0], y = point[1], z = point[2];
    int axis = fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y) ? 2 : fabsf(y) >= fabsf(x);
    float major = point[axis];
    float sign = major < 0 ? -1 : 1;
    const float across[] = {-z * sign, x, x * sign};

    point[0] = (across[axis] / fabsf(major) + 1) / 2;
    point[1] = ((axis == 1 ? z * sign : -y) / fabsf(major) + 1) / 2;
    return 2 * axis + (major < 0);
}

/* The two texels around a coordinate, and the weight of the second. */
struct neighbours {
    int64_t indices[2];
    float weight;
};

[[gnu::always_inline]] static inline void find_neighbours(struct neighbours *around,
                                                          const struct ptx_texture *texture,
                                                          int axis, float coordinate, bool is_cube)
{
    constexpr double FAR = 0x1p40;
    int64_t size = texture->size[axis];
    bool is_unit = is_cube || texture->has_unit_coordinates;
    int edge = is_cube || (!is_unit && texture->edges[axis] != PTX_BORDER)
                   ? PTX_CLAMP
                   : (int)texture->edges[axis];
    double place = isnan(coordinate) ? 0 : coordinate * (is_unit ? (double)size : 1);

    place = place < -FAR ? -FAR : place > FAR ? FAR : place;
    place =
        (texture->interpolates ? place - 0.5 : place) * WEIGHT_STEPS + 0.5 * texture->interpolates;

    int64_t steps = (int64_t)place - ((double)(int64_t)place > place);
    int64_t first = steps >> WEIGHT_BITS;

    around->indices[0] = within_edges(first, size, edge);
    if (texture->interpolates) {
        around->indices[1] = within_edges(first + 1, size, edge);
        around->weight = (float)(steps & (WEIGHT_STEPS - 1)) / WEIGHT_STEPS;
    }
}

static bool blend(const struct sampler *sampler, const struct neighbours around[3], int axes,
                  uint32_t values[4])
{
    double sums[4] = {};

    for (int corner = 0; corner < 1 << axes; corner++) {
        int64_t place[3];
        double weight = 1;

        for (int axis = 0; axis < 3; axis++) {
            place[axis] = around[axis].indices[corner >> axis & 1];
            weight *= corner >> axis & 1 ? around[axis].weight : 1 - around[axis].weight;
        }
        if (weight == 0)
            continue;
        if (!read_texel(sampler, place, values))
            return false;
        if (weight == 1)
            return true;
        for (int channel = 0; channel < sampler->texture.channels; channel++)
            sums[channel] += weight * float_from_bits(values[channel]);
    }
    for (int channel = 0; channel < sampler->texture.channels; channel++)
        values[channel] = float_to_bits((float)sums[channel]);
    return true;
}

static bool sample(const struct sampler *sampler, uint32_t values[4])
{
    const struct ptx_texture *texture = &sampler->texture;
    const struct op *op = sampler->access.op;
    const struct warp *warp = sampler->access.warp;
    bool is_cube = op->mode == GEOMETRY_CUBE;
    int axes = is_cube ? 2 : op->mode + 1;
    int64_t layer = warp->scratch[LAYER][sampler->access.lane];
    struct neighbours around[3] = {};
    float point[3];

    for (int axis = 0; axis < 3; axis++)
        point[axis] = float_from_bits(warp->scratch[axis][sampler->access.lane]);
    if (is_cube)
        layer = layer * CUBE_FACES + project_on_cube(point);

    around[2].indices[0] = clamped(layer, texture->size[2]);
    for (int axis = 0; axis < axes; axis++)
        if (op->type == TYPE_f32)
            find_neighbours(&around[axis], texture, axis, point[axis], is_cube);
        else
            around[axis].indices[0] = within_edges((int32_t)float_to_bits(point[axis]),
                                                   texture->size[axis], texture->edges[axis]);
    if (texture->interpolates)
        return blend(sampler, around, axes, values);
    return read_texel(
        sampler,
        (const int64_t[]){around[0].indices[0], around[1].indices[0], around[2].indices[0]},
        values);
}

const struct op *run_texture(const struct op *op, struct warp *warp)
{
    struct sampler sampler = {.access = {op, warp, 0}};

    FOR_EACH_LANE (lane, warp->active) {
        uint32_t values[4] = {};

        if (!find_texture(&sampler, (int)lane) || !sample(&sampler, values))
            return STOP;
        for (int channel = 0; channel < 4; channel++)
            row32(op, warp, channel)[lane] = values[channel];
    }
    return warp_charge(op, warp, LANES);
}

const struct op *run_surface(const struct op *op, struct warp *warp)
{
    struct sampler sampler = {.access = {op, warp, 0}};
    const struct ptx_texture *surface = &sampler.texture;
    int64_t size = type_bytes(op->type) * op->count;

    FOR_EACH_LANE (lane, warp->active) {
        if (!find_texture(&sampler, (int)lane))
            return STOP;

        int64_t width = (int64_t)surface->size[0] * surface->channels * surface->channel_bytes;
        const int64_t ends[] = {width - size + 1, surface->size[1], surface->size[2]};
        int64_t place[3];
        bool is_inside = true;

        for (int axis = 0; axis < 3; axis++) {
            place[axis] = within_edges((int32_t)warp->scratch[axis][lane], ends[axis],
                                       op->mode == SURFACE_CLAMP ? PTX_CLAMP : PTX_BORDER);
            is_inside &= place[axis] >= 0;
        }
        if (!is_inside && op->mode == SURFACE_TRAP)
            return launch_stop(op, warp, (int)lane, PTX_BAD_ADDRESS, "goes outside a surface");
        if (is_inside && !memory_move_values(sampler.access,
                                             row_address(surface, place[1], place[2]) + place[0]))
            return STOP;
        for (int index = 0; !is_inside && op->outputs && index < op->count; index++)
            lane_set(row_at(op, warp, index), type_bytes(op->type), (int)lane, 0);
    }
    return warp_charge(op, warp, LANES);
}
