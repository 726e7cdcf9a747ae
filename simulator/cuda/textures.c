#include "cuda/textures.h"

#include "cuda/arrays.h"
#include "state/context.h"

/* The values of cudaResourceType, and some flags of the driver's. */
enum { OF_ARRAY, OF_MIPMAPS, OF_LINEAR, OF_PITCHED };
enum { READS_INTEGERS = 0x1, UNIT_COORDINATES = 0x2, SRGB = 0x10 };

struct texture {
    struct object object;
    struct ptx_texture layout; /* with no channels if its format is not modelled */
};

static void set_format(struct ptx_texture *layout, struct channel_format format)
{
    int bits = format.bits[0];
    int channels = 0;

    while (channels < 4 && format.bits[channels] == bits)
        channels++;
    if ((bits != 8 && bits != 16 && bits != 32) || channels == 3 ||
        (unsigned)format.kind > PTX_FLOATING)
        return;
    layout->channels = channels;
    layout->channel_bytes = bits / 8;
    layout->format = format.kind;
}

static int read_resource(const struct request *request, struct ptx_texture *layout)
{
    const struct runtime_resource *runtime = argument_pointer(request, 1);
    const struct driver_resource *driver = argument_pointer(request, 1);
    bool is_driver = request_is_driver(request);
    const uint64_t *sizes = is_driver ? driver->sizes : runtime->sizes;
    const struct array *array = object_find(runtime->address, RESOURCE_ARRAY);

    if (runtime->type == OF_ARRAY && array) {
        struct region region = array_region(runtime->address);

        *layout = (struct ptx_texture){
            region.address, region.pitch,
            .size = {array->extent.width, region.rows, array->extent.depth + !array->extent.depth}};
        set_format(layout, array->format);
        return 0;
    }
    if (runtime->type != OF_LINEAR && runtime->type != OF_PITCHED)
        return INVALID_VALUE;
    *layout = (struct ptx_texture){runtime->address, sizes[2], .size = {sizes[0], sizes[1], 1}};
    set_format(layout, is_driver ? array_format_from(driver->format) : runtime->format);
    if (runtime->type == OF_LINEAR) {
        layout->size[0] =
            layout->channels ? sizes[0] / layout->channels / layout->channel_bytes : 1;
        layout->size[1] = 1;
        layout->edges[0] = PTX_BORDER;
    }
    return layout->size[0] && layout->size[1] ? 0 : INVALID_VALUE;
}

static void read_sampling(const struct request *request, struct ptx_texture *layout)
{
    const struct runtime_sampling *runtime = argument_pointer(request, 2);
    const struct driver_sampling *driver = argument_pointer(request, 2);
    bool is_driver = request_is_driver(request);
    bool is_linear = layout->edges[0] == PTX_BORDER;

    layout->has_unit_values =
        is_driver ? !(driver->flags & READS_INTEGERS) : runtime->has_unit_values;
    /* A view may give the bytes another format. */
    if ((is_driver ? driver->flags & SRGB : runtime->is_srgb) || argument(request, 3))
        layout->channels = 0;
    if (is_linear)
        return;
    for (int axis = 0; axis < 3; axis++)
        layout->edges[axis] = runtime->edges[axis] & PTX_BORDER;
    layout->interpolates = runtime->interpolates;
    layout->has_unit_coordinates =
        is_driver ? driver->flags & UNIT_COORDINATES : runtime->has_unit_coordinates;
    memcpy(layout->border, is_driver ? driver->border : runtime->border, sizeof layout->border);
}

int model_texture_create(struct request *request)
{
    enum resource_kind kind = call_function(request->call)->acquires;
    struct ptx_texture layout;

    if (!argument(request, 0) || !argument(request, 1) ||
        (kind == RESOURCE_TEXTURE && !argument(request, 2)))
        return INVALID_VALUE;

    int status = read_resource(request, &layout);

    if (status)
        return status;
    if (kind == RESOURCE_TEXTURE)
        read_sampling(request, &layout);

    struct texture *texture = object_create(kind, sizeof *texture, request->context);

    texture->layout = layout;
    return reply(request, 0, texture->object.handle);
}

enum ptx_state texture_describe(uint64_t handle, struct ptx_texture *layout)
{
    const struct texture *texture = object_find(handle, RESOURCE_TEXTURE);

    if (!texture)
        texture = object_find(handle, RESOURCE_SURFACE);
    if (!texture)
        return PTX_BAD_ADDRESS;
    *layout = texture->layout;
    return layout->channels ? PTX_FINISHED : PTX_UNSUPPORTED;
}

void surfaces_mark(const void *words, size_t size, const struct cause *cause)
{
    for (size_t index = 0; index < size / sizeof(uint64_t); index++) {
        uint64_t word = ((const uint64_t *)words)[index];
        const struct texture *surface =
            object_was_issued(word) ? object_find(word, RESOURCE_SURFACE) : nullptr;

        if (surface)
            uncomputed_mark_reachable(&surface->layout.address, sizeof word, cause);
    }
}
