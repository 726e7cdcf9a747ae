/* Every library function that computes, or that sizes a computation. Each checks its handle and
 * descriptors, writes the outputs that a program's control flow depends on, and does no arithmetic.
 * The roles of catalog/traits/simulator.ini say which outputs those are. */
#include "cuda/transfer.h"
#include "libraries/handle.h"
#include "state/adoption.h"
#include "state/blocks.h"
#include "state/bytes.h"

static bool is_written(const struct parameter *parameter)
{
    /* Some functions give the same names to inputs. */
    if (parameter->kind != PARAMETER_OUTPUT)
        return false;
    return parameter->role == ROLE_RESULT_ZERO || parameter->role == ROLE_RESULT_ONE ||
           parameter->role == ROLE_RESULT_NONE || parameter->role == ROLE_RESULT_WORKSPACE;
}

static uint64_t value_of(enum role role)
{
    switch (role) {
    case ROLE_RESULT_ONE:
        return 1;
    case ROLE_RESULT_NONE:
        return UINT64_MAX;
    case ROLE_RESULT_WORKSPACE:
        return WORKSPACE_SIZE;
    default:
        return 0;
    }
}

static unsigned datatype_bytes(uint64_t datatype)
{
    switch (datatype) {
    case VALUE_CUDA_R_16F:
    case VALUE_CUDA_R_16BF:
        return 2;
    case VALUE_CUDA_R_64F:
    case VALUE_CUDA_C_32F:
        return 8;
    case VALUE_CUDA_C_64F:
        return 16;
    default:
        return 4;
    }
}

/* An untyped result is followed by its datatype. */
static unsigned result_bytes(const struct request *request, unsigned index)
{
    unsigned size = request_parameter(request, index)->pointee_size;

    return size ? size : datatype_bytes(argument(request, index + 1));
}

/* A count or an index on the host that no role explains must not be left unwritten. */
static bool is_unexplained(const struct request *request, unsigned index)
{
    const struct parameter *parameter = request_parameter(request, index);
    const char *type;

    if (parameter->kind != PARAMETER_OUTPUT || parameter->role != ROLE_NONE)
        return false;
    type = catalog_text(parameter->type);
    return (!strncmp(type, "int", 3) || !strncmp(type, "size_t", 6)) &&
           block_classify(argument(request, index), 1) == MEMORY_PAGEABLE;
}

static int check_arguments(const struct request *request)
{
    for (unsigned index = 0; index < argument_count(request); index++) {
        const struct parameter *parameter = request_parameter(request, index);
        uint64_t value = argument(request, index);
        bool is_negative = parameter->size == sizeof(int) ? (int)value < 0 : (int64_t)value < 0;

        if (parameter->role == ROLE_DIMENSION && is_negative)
            return request_library(request)->bad_value;
        if (parameter->role == ROLE_REQUIRED && !value)
            return request_library(request)->bad_value;
        if (is_written(parameter) && value && !block_classify(value, result_bytes(request, index)))
            return request_library(request)->bad_value;
        if (is_unexplained(request, index))
            return UNMODELLED;
    }
    return 0;
}

/* A result on the host is there when the call returns. One on the device is in stream order. */
static int write_result(const struct request *request, struct stream *stream, unsigned index)
{
    uint64_t address = argument(request, index);
    uint64_t value = value_of(request_parameter(request, index)->role);
    unsigned size = result_bytes(request, index);
    unsigned element_size = value ? size : 1;
    enum memory_kind kind = block_classify(address, size);

    if (stream && (kind == MEMORY_DEVICE || (stream->capture && kind != MEMORY_PAGEABLE))) {
        struct transfer fill =
            transfer_fill(linear_region(address), linear_extent(size), value, element_size);

        fill.to_is_known = true;
        return stream_submit(stream, &fill.work);
    }
    adoption_miss();
    bytes_fill(address, size, value, element_size);
    return stream ? stream_await(stream) : 0;
}

/* What the library says when a capture refuses its work. Recorded for cuBLAS only. */
static int refused(const struct request *request, bool is_launching)
{
    bool is_vector_kernel =
        is_launching && symbol_find_role(request->call->symbol, ROLE_DIMENSION) < 0;

    return call_function(request->call)->library == LIBRARY_CUBLAS && !is_vector_kernel
               ? STATUS_CUBLAS_STATUS_INTERNAL_ERROR
               : request_library(request)->fatal;
}

static int answer(struct request *request, bool launches)
{
    const struct library_handle *handle = library_handle_of(request);
    int status = handle ? check_arguments(request) : library_handle_refusal(request);
    struct stream *stream = !status && launches ? library_handle_stream(request, handle) : nullptr;
    uint64_t stream_handle = stream ? stream->object.handle : 0;

    if (status)
        return status;
    if (launches && !stream)
        return request_library(request)->fatal;
    if (launches && stream_launch(stream, &(struct work){.size = sizeof(struct work)}))
        return refused(request, true);
    for (unsigned index = 0; index < argument_count(request); index++) {
        if (!is_written(request_parameter(request, index)) || !argument(request, index))
            continue;
        /* Found anew each time, because writing a result may wait. */
        if (write_result(request, object_find(stream_handle, RESOURCE_STREAM), index))
            return refused(request, false);
    }
    return 0;
}

int model_compute(struct request *request)
{
    return answer(request, true);
}

int model_compute_query(struct request *request)
{
    return answer(request, false);
}

int model_workspace_estimate(struct request *request)
{
    return reply(request, argument_count(request) - 1, WORKSPACE_SIZE);
}

/* cublasSetVector and its kin: a vector is a matrix with one element in each column. */
int model_copy_matrix(struct request *request)
{
    bool is_vector = request_parameter(request, 2)->kind != PARAMETER_INTEGER;
    unsigned first = is_vector ? 1 : 2;
    int64_t values[7];
    struct extent extent;

    for (unsigned index = 0; index < first + 5; index++)
        values[index] = request_parameter(request, index)->size == sizeof(int)
                            ? argument_int(request, index)
                            : (int64_t)argument(request, index);

    int64_t rows = is_vector ? 1 : values[0];
    int64_t columns = values[first - 1];
    int64_t element = values[first];
    struct region from = {values[first + 1], values[first + 2] * element, 0};
    struct region to = {values[first + 3], values[first + 4] * element, 0};

    if (rows < 0 || columns < 0 || element <= 0 || values[first + 2] <= 0 || values[first + 4] <= 0)
        return STATUS_CUBLAS_STATUS_INVALID_VALUE;
    extent = (struct extent){rows * element, columns, 1};
    if (transfer_submit(request, transfer_copy(to, from, extent, VALUE_cudaMemcpyDefault)))
        return STATUS_CUBLAS_STATUS_MAPPING_ERROR;
    return 0;
}
