/* Library functions that size a computation, or whose arithmetic is not done. Each checks its
 * handle and descriptors, marks its results as not computed, and writes the outputs that a
 * program's control flow depends on. The roles of catalog/traits/simulator.ini say which those are.
 */
#include "libraries/compute.h"
#include "cuda/transfer.h"
#include "libraries/algebra/cusparse.h"
#include "libraries/algebra/elements.h"
#include "libraries/handle.h"
#include "state/adoption.h"
#include "state/blocks.h"
#include "state/bytes.h"
#include "state/monitor.h"

#include <stdlib.h>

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

/* An untyped result is followed by its datatype. */
static unsigned result_bytes(const struct request *request, unsigned index)
{
    unsigned size = request_parameter(request, index)->pointee_size;

    return size ? size : element_bytes(argument_int(request, index + 1));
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

    /* cuSPARSE alone lets a capture have a result in the program's own memory. */
    bool can_capture =
        kind != MEMORY_PAGEABLE || call_function(request->call)->library == LIBRARY_CUSPARSE;

    if (stream && (kind == MEMORY_DEVICE || (stream->capture && can_capture))) {
        struct transfer fill =
            transfer_fill(linear_region(address), linear_extent(size), value, element_size);

        fill.to_is_known = kind != MEMORY_PAGEABLE;
        return stream_submit(stream, &fill.work);
    }
    adoption_miss();
    bytes_fill(address, size, value, element_size);
    return stream ? stream_await(stream) : 0;
}

struct marking {
    struct work work;
    const struct cause *cause;
    bool marks_all;
    uint64_t addresses[];
};

static const struct cause *cause_for(const struct request *request)
{
    return cause_of(REASON_LIBRARY, "the simulated device does not compute %s",
                    function_name(call_function(request->call)));
}

static bool run_marking(struct work *work)
{
    const struct marking *marking = (struct marking *)work;

    if (marking->marks_all)
        uncomputed_mark_all(marking->cause);
    else
        uncomputed_mark_reachable(marking->addresses, work->size - sizeof *marking, marking->cause);
    return true;
}

static bool is_result(const struct parameter *parameter)
{
    const char *name = catalog_text(parameter->name);
    /* A list of outputs is itself constant. */
    bool is_list = strstr(catalog_text(parameter->type), "*const[]") &&
                   strncmp(catalog_text(parameter->type), "const", 5) != 0;

    return (parameter->kind == PARAMETER_OUTPUT || is_list) && !strcasestr(name, "work") &&
           !strcasestr(name, "buffer") && !strcasestr(name, "info");
}

/* Work that marks what the call would have written. The caller frees it. It may leave the monitor.
 */
static struct marking *marking_create(const struct request *request, const uint64_t *hidden,
                                      size_t count)
{
    const struct function *function = call_function(request->call);
    bool has_results = !adoption_has_begun() && !strstr(function_name(function), "_preprocess") &&
                       !strstr(function_name(function), "_analysis");
    struct handle_list outputs = {};
    bool are_known = !has_results || function->library != LIBRARY_CUSPARSE ||
                     sparse_list_outputs(request, &outputs);

    handle_list_merge(&outputs, hidden, count);
    for (unsigned index = 1; has_results && index < argument_count(request); index++)
        if (is_result(request_parameter(request, index)))
            handle_list_append(&outputs, argument(request, index));

    size_t size = sizeof(struct marking) + outputs.count * sizeof *outputs.items;
    struct marking *marking = heap_zeroed(size);

    *marking = (struct marking){
        {run_marking, size, VALUE_cudaGraphNodeTypeKernel}, cause_for(request), !are_known};
    for (size_t index = 0; index < outputs.count; index++)
        marking->addresses[index] = outputs.items[index];
    handle_list_clear(&outputs);
    return marking;
}

static int answer(struct request *request, struct work *launches)
{
    const struct library_handle *handle = library_handle_of(request);
    int status = handle ? check_arguments(request) : library_handle_refusal(request);
    struct stream *stream = !status && launches ? library_handle_stream(request, handle) : nullptr;
    uint64_t stream_handle = stream ? stream->object.handle : 0;

    if (status)
        return status;
    if (launches && !stream)
        return request_library(request)->fatal;
    if (launches && stream_launch(stream, launches))
        return library_capture_refusal(request, true);
    for (unsigned index = 0; index < argument_count(request); index++) {
        if (!is_written(request_parameter(request, index)) || !argument(request, index))
            continue;
        if (launches && is_result(request_parameter(request, index)) &&
            request_parameter(request, index)->role == ROLE_RESULT_ZERO) {
            /* On the device it is marked, and so reads as zero. */
            if (block_classify(argument(request, index), 1) == MEMORY_DEVICE &&
                !adoption_has_begun())
                continue;
            uncomputed_announce_read(cause_for(request));
        }
        /* Found anew each time, because writing a result may wait. */
        if (write_result(request, object_find(stream_handle, RESOURCE_STREAM), index))
            return library_capture_refusal(request, false);
    }
    return 0;
}

int compute_nothing(struct request *request, const uint64_t *hidden_outputs, size_t count)
{
    struct marking *marking = marking_create(request, hidden_outputs, count);
    int status = answer(request, &marking->work);

    free(marking);
    return status;
}

int model_compute(struct request *request)
{
    return compute_nothing(request, nullptr, 0);
}

int model_compute_query(struct request *request)
{
    return answer(request, nullptr);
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
