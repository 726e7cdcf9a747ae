/* cuRAND's device generators. A host generator is the vendor's own, so its calls are declined. */
#include "libraries/distributions.h"
#include "libraries/handle.h"
#include "libraries/host_generator.h"
#include "state/adoption.h"
#include "state/blocks.h"
#include "state/budget.h"
#include "state/bytes.h"
#include "state/monitor.h"

#include <stdlib.h>

constexpr int TYPE_ERROR = STATUS_CURAND_STATUS_TYPE_ERROR;
constexpr int CHUNK_VALUES = 512;
/* The most that one call takes from a host generator, since its work holds a copy. */
constexpr uint64_t MOST_DRAWN_BYTES = 1 << 30;

struct generation {
    struct work work;
    enum function_id function;
    uint64_t address, count;
    unsigned value_size;
    uint64_t seed, offset;
    double mean, deviation;
    unsigned char drawn[]; /* the values, if a host generator made them */
};

static bool is_quasi(int type)
{
    return type >= VALUE_CURAND_RNG_QUASI_DEFAULT;
}

int model_generator_create(struct request *request)
{
    switch (argument(request, 1)) {
    case VALUE_CURAND_RNG_PSEUDO_DEFAULT:
    case VALUE_CURAND_RNG_PSEUDO_XORWOW:
    case VALUE_CURAND_RNG_PSEUDO_MRG32K3A:
    case VALUE_CURAND_RNG_PSEUDO_MTGP32:
    case VALUE_CURAND_RNG_PSEUDO_MT19937:
    case VALUE_CURAND_RNG_PSEUDO_PHILOX4_32_10:
    case VALUE_CURAND_RNG_QUASI_DEFAULT ... VALUE_CURAND_RNG_QUASI_SCRAMBLED_SOBOL64:
        if (!argument(request, 0))
            return STATUS_CURAND_STATUS_NOT_INITIALIZED;

        void *on_host =
            budget_is_spent() ? nullptr : host_generator_create(argument_int(request, 1));

        library_handle_create(request)->generator =
            (struct generator){argument_int(request, 1), .on_host = on_host};
        return 0;
    default:
        return TYPE_ERROR;
    }
}

/* What a call does whose generator is none of ours. */
static int without_generator(const struct request *request)
{
    uint64_t handle = argument(request, 0);

    if (!handle || object_was_issued(handle))
        return STATUS_CURAND_STATUS_NOT_INITIALIZED;
    adoption_miss();
    return DECLINED;
}

static int apply_setting(struct request *request, struct library_handle *handle)
{
    switch (request_function(request)) {
    case FN_curandSetStream:
        return model_handle_stream(request);
    case FN_curandDestroyGenerator:
        return model_handle_destroy(request);
    case FN_curandSetPseudoRandomGeneratorSeed:
        if (is_quasi(handle->generator.type))
            return TYPE_ERROR;
        handle->generator.seed = argument(request, 1);
        handle->generator.position = 0;
        return 0;
    case FN_curandSetGeneratorOffset:
        handle->generator.offset = argument(request, 1);
        handle->generator.position = 0;
        return 0;
    case FN_curandSetQuasiRandomGeneratorDimensions:
        return is_quasi(handle->generator.type) ? 0 : TYPE_ERROR;
    default:
        return 0;
    }
}

int model_generator_setting(struct request *request)
{
    struct library_handle *handle = library_handle_of(request);

    if (!handle)
        return without_generator(request);

    void *on_host =
        request_function(request) == FN_curandSetStream ? nullptr : handle->generator.on_host;
    int status = apply_setting(request, handle);

    return status || !on_host ? status : host_generator_apply(request, on_host);
}

static double real_value(const struct generation *generation, uint64_t bits)
{
    switch (generation->function) {
    case FN_curandGenerateUniform:
    case FN_curandGenerateUniformDouble:
        return random_uniform(bits);
    case FN_curandGenerateNormal:
    case FN_curandGenerateNormalDouble:
        return generation->mean + generation->deviation * random_normal(bits);
    default:
        return random_exponential(generation->mean + generation->deviation * random_normal(bits));
    }
}

union chunk {
    uint32_t words[CHUNK_VALUES];
    uint64_t long_words[CHUNK_VALUES];
    float floats[CHUNK_VALUES];
    double doubles[CHUNK_VALUES];
};

static void store_value(const struct generation *generation, union chunk *chunk, size_t index,
                        uint64_t bits)
{
    switch (generation->function) {
    case FN_curandGenerate:
        chunk->words[index] = (uint32_t)bits;
        break;
    case FN_curandGenerateLongLong:
        chunk->long_words[index] = bits;
        break;
    case FN_curandGeneratePoisson:
    case FN_curandGeneratePoissonMethod:
        chunk->words[index] = random_poisson(bits, generation->mean);
        break;
    default:
        if (generation->value_size == sizeof(float))
            chunk->floats[index] = (float)real_value(generation, bits);
        else
            chunk->doubles[index] = real_value(generation, bits);
    }
}

static bool has_output(const struct generation *generation)
{
    return generation->count <= STORAGE_DEVICE_BYTES &&
           block_classify(generation->address, generation->count * generation->value_size) >
               MEMORY_PAGEABLE;
}

static bool run(struct work *work)
{
    const struct generation *generation = (struct generation *)work;
    uint64_t count = has_output(generation) ? generation->count : 0;
    union chunk chunk;

    if (work->size > sizeof *generation) {
        bytes_write(generation->address, generation->drawn, count * generation->value_size);
        return true;
    }
    for (uint64_t done = 0; done < count; done += CHUNK_VALUES) {
        size_t now = count - done < CHUNK_VALUES ? count - done : CHUNK_VALUES;

        for (size_t index = 0; index < now; index++)
            store_value(generation, &chunk, index,
                        random_bits(generation->seed, generation->offset + done + index));
        bytes_write(generation->address + done * generation->value_size, &chunk,
                    now * generation->value_size);
    }
    return true;
}

static double real_argument(const struct request *request, unsigned index)
{
    union {
        float narrow;
        double wide;
    } value;

    if (index >= argument_count(request) ||
        request_parameter(request, index)->kind != PARAMETER_FLOAT)
        return 0;
    memcpy(&value, call_bytes(request->call, index), sizeof value);
    return request_parameter(request, index)->size == sizeof(float) ? value.narrow : value.wide;
}

static int check_generation(const struct generation *generation, int type)
{
    bool is_wide = type >= VALUE_CURAND_RNG_QUASI_SOBOL64;

    switch (generation->function) {
    case FN_curandGenerate:
        return is_wide ? TYPE_ERROR : 0;
    case FN_curandGenerateLongLong:
        return is_wide ? 0 : TYPE_ERROR;
    case FN_curandGeneratePoisson:
    case FN_curandGeneratePoissonMethod:
        return generation->mean > 0 ? 0 : STATUS_CURAND_STATUS_OUT_OF_RANGE;
    case FN_curandGenerateUniform:
    case FN_curandGenerateUniformDouble:
        return 0;
    default:
        return generation->count % 2 && !is_quasi(type) ? STATUS_CURAND_STATUS_LENGTH_NOT_MULTIPLE
                                                        : 0;
    }
}

static int submit(struct request *request, struct generation *generation)
{
    const struct library_handle *handle = library_handle_of(request);
    struct stream *stream = handle ? library_handle_stream(request, handle) : nullptr;

    return !stream || stream_submit(stream, &generation->work) ? STATUS_CURAND_STATUS_LAUNCH_FAILURE
                                                               : 0;
}

static int submit_drawn(struct request *request, const struct generation *plain, void *on_host)
{
    size_t size = sizeof *plain + plain->count * plain->value_size;
    struct generation *generation = memcpy(heap_zeroed(size), plain, sizeof *plain);
    int status =
        host_generator_draw(request, on_host, generation->drawn, plain->mean, plain->deviation);

    generation->work.size = size;
    if (!status)
        status = submit(request, generation);
    free(generation);
    return status;
}

int model_generate(struct request *request)
{
    struct library_handle *handle = library_handle_of(request);
    struct generation generation = {
        .work = {run, sizeof generation, VALUE_cudaGraphNodeTypeKernel},
        .function = request_function(request),
        .address = argument(request, 1),
        .count = argument(request, 2),
        .value_size = request_parameter(request, 1)->pointee_size,
        .mean = real_argument(request, 3),
        .deviation = real_argument(request, 4),
    };
    int status;

    if (!handle)
        return without_generator(request);
    status = check_generation(&generation, handle->generator.type);
    if (status || !generation.count)
        return status;
    if (!handle->generator.is_set_up && !storage_has_room(request->context->device))
        return STATUS_CURAND_STATUS_ALLOCATION_FAILED;
    handle->generator.is_set_up = true;
    generation.seed = random_bits(handle->generator.seed, handle->generator.type);
    generation.offset = handle->generator.offset + handle->generator.position;
    if (!has_output(&generation))
        return STATUS_CURAND_STATUS_LAUNCH_FAILURE;
    if (block_classify(generation.address, 1) != MEMORY_DEVICE)
        adoption_miss();
    handle->generator.position += generation.count;
    if (handle->generator.on_host && generation.count * generation.value_size <= MOST_DRAWN_BYTES)
        return submit_drawn(request, &generation, handle->generator.on_host);
    return submit(request, &generation);
}
