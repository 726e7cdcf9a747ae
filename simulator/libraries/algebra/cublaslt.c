/* cuBLASLt's product and transformation. Its descriptors are the vendor's own, so it is asked what
 * they hold. */
#include "libraries/algebra/elements.h"
#include "libraries/algebra/job.h"
#include "libraries/compute.h"
#include "libraries/handle.h"
#include "state/companion.h"
#include "state/monitor.h"

enum {
    LAYOUT_TYPE,
    LAYOUT_ORDER,
    LAYOUT_ROWS,
    LAYOUT_COLUMNS,
    LAYOUT_LEADING,
    LAYOUT_MEMBERS,
    LAYOUT_STRIDE,
    LAYOUT_PLANE,
    LAYOUT_BATCH_MODE,
    LAYOUT_COUNT
};

enum {
    PRODUCT_SCALE_TYPE = 1,
    PRODUCT_POINTER_MODE,
    PRODUCT_TRANSA,
    PRODUCT_TRANSB,
    PRODUCT_TRANSC,
    PRODUCT_EPILOGUE = 7,
    PRODUCT_BIAS,
    PRODUCT_BIAS_STRIDE = 10,
    PRODUCT_AUXILIARY,
    PRODUCT_FIRST_SCALE = 17,
    PRODUCT_MAXIMUM = 21,
    PRODUCT_BIAS_TYPE = 26,
    PRODUCT_COUNT
};

enum {
    TRANSFORM_SCALE_TYPE,
    TRANSFORM_POINTER_MODE,
    TRANSFORM_TRANSA,
    TRANSFORM_TRANSB,
    TRANSFORM_COUNT
};

enum {
    EPILOGUE_PLAIN = 1,
    EPILOGUE_RELU = 2,
    EPILOGUE_BIAS = 4,
    EPILOGUE_GELU = 32,
    EPILOGUE_BIAS_GRADIENTS = 16 | 256 | 512
};

/* Where both calls have their arguments. A matrix is followed by its layout. */
enum { OPERATION = 1, ALPHA, A };
enum { PRODUCT_B = 5, PRODUCT_BETA = 7, PRODUCT_C, PRODUCT_D = 10 };
enum { TRANSFORM_BETA = 5, TRANSFORM_B, TRANSFORM_C = 8 };

typedef int attribute_getter(const void *descriptor, int attribute, void *value, size_t size,
                             size_t *written);

struct reading {
    const struct request *request;
    attribute_getter *get_layout;
    int64_t settings[PRODUCT_COUNT];
    int64_t members;
    bool is_unknown;
};

/* An attribute that this version lacks stays 0. */
static void get_attribute(attribute_getter *get, const void *descriptor, int attribute,
                          int64_t *value)
{
    size_t size = 0;

    if (get(descriptor, attribute, nullptr, 0, &size) == 0 && size <= sizeof *value)
        get(descriptor, attribute, value, size, &size);
    if (size == sizeof(int))
        *value = (int)*value;
}

/* Outside the monitor. */
static bool begin_reading(struct reading *reading, const char *getter_name, int count)
{
    attribute_getter *get = companion_vendor_function("libcublasLt.so", getter_name);
    const void *descriptor = argument_pointer(reading->request, OPERATION);

    reading->get_layout =
        companion_vendor_function("libcublasLt.so", "cublasLtMatrixLayoutGetAttribute");
    for (int attribute = 0; get && descriptor && attribute < count; attribute++)
        get_attribute(get, descriptor, attribute, &reading->settings[attribute]);
    return get && descriptor && reading->get_layout;
}

/* Outside the monitor. It does not exist if it has no layout. */
static struct operand read_matrix(struct reading *reading, unsigned index, int64_t operation)
{
    const void *descriptor = argument_pointer(reading->request, index + 1);
    int64_t layout[LAYOUT_COUNT] = {};

    if (!descriptor)
        return (struct operand){};
    for (int attribute = 0; attribute < LAYOUT_COUNT; attribute++)
        get_attribute(reading->get_layout, descriptor, attribute, &layout[attribute]);

    bool is_by_rows = layout[LAYOUT_ORDER] == 1;
    struct operand matrix =
        operand_matrix(argument(reading->request, index), (int)layout[LAYOUT_TYPE],
                       layout[LAYOUT_ROWS + is_by_rows], layout[LAYOUT_COLUMNS - is_by_rows],
                       layout[LAYOUT_LEADING]);

    matrix.stride = layout[LAYOUT_STRIDE];
    matrix.is_listed = layout[LAYOUT_BATCH_MODE] == 1;
    matrix.is_transposed = is_by_rows;
    reading->members = layout[LAYOUT_MEMBERS];
    reading->is_unknown |= layout[LAYOUT_ORDER] > 1 || layout[LAYOUT_PLANE] ||
                           layout[LAYOUT_BATCH_MODE] > 1 || matrix.rows < 0 || matrix.columns < 0;
    return operand_operated(matrix, operation);
}

static bool has_shape(const struct operand *operand, int64_t rows, int64_t columns)
{
    return operand->exists && operand_shape(operand).rows == rows &&
           operand_shape(operand).columns == columns;
}

static int submit(struct request *request, const struct reading *reading, struct job *job,
                  unsigned beta)
{
    bool is_product = job->method.algebra == ALGEBRA_PRODUCT;
    const int64_t *settings =
        reading->settings + (is_product ? PRODUCT_SCALE_TYPE : TRANSFORM_SCALE_TYPE);
    struct dense result = operand_shape(&job->outputs[SLOT_C]);
    int64_t depth = is_product ? operand_shape(&job->inputs[SLOT_A]).columns : result.columns;

    job->members = reading->members;
    job->inputs[SLOT_ALPHA] =
        operand_scalars(argument(request, ALPHA), (int)settings[0], 1, settings[1]);
    if (job->inputs[SLOT_C].exists && argument(request, beta))
        job->inputs[SLOT_BETA] =
            operand_scalars(argument(request, beta), (int)settings[0], 1, settings[1]);
    if (reading->is_unknown || settings[1] > 1 || !job_has_known_types(job))
        return model_compute(request);
    if (!argument(request, ALPHA) || !job->outputs[SLOT_C].exists ||
        !has_shape(&job->inputs[SLOT_A], result.rows, depth) ||
        (is_product && !has_shape(&job->inputs[SLOT_B], depth, result.columns)) ||
        (job->inputs[SLOT_C].exists &&
         !has_shape(&job->inputs[SLOT_C], result.rows, result.columns)))
        return STATUS_CUBLAS_STATUS_INVALID_VALUE;
    return job_submit(request, job);
}

static void read_epilogue(struct reading *reading, struct job *job)
{
    const int64_t *settings = reading->settings;
    int64_t epilogue = settings[PRODUCT_EPILOGUE];
    const struct operand *result = &job->outputs[SLOT_C];

    reading->is_unknown |=
        epilogue & ~(EPILOGUE_PLAIN | EPILOGUE_RELU | EPILOGUE_BIAS | EPILOGUE_GELU) ||
        (epilogue > EPILOGUE_PLAIN && element_is_complex(result->type));
    for (int scale = PRODUCT_FIRST_SCALE; scale <= PRODUCT_MAXIMUM; scale++)
        reading->is_unknown |= settings[scale] != 0;
    if (epilogue & (EPILOGUE_RELU | EPILOGUE_GELU))
        job->method.activation = epilogue & EPILOGUE_RELU ? ACTIVATION_RELU : ACTIVATION_GELU;
    if (!(epilogue & EPILOGUE_BIAS))
        return;

    int type = settings[PRODUCT_BIAS_TYPE] < 0 ? result->type : (int)settings[PRODUCT_BIAS_TYPE];

    /* With results of one byte, the bias has another type by default. */
    reading->is_unknown |= element_bytes(type) < 2;
    job->inputs[SLOT_BIAS] =
        operand_vector(settings[PRODUCT_BIAS], type, operand_shape(result).rows);
    job->inputs[SLOT_BIAS].stride = settings[PRODUCT_BIAS_STRIDE];
}

int model_lt_product(struct request *request)
{

    struct reading reading = {.request = request};
    const int64_t *settings = reading.settings;
    struct job job = job_create(request, ALGEBRA_PRODUCT);

    if (!job_prepare())
        return model_compute(request);
    monitor_leave();
    reading.is_unknown = !begin_reading(&reading, "cublasLtMatmulDescGetAttribute", PRODUCT_COUNT);
    if (!reading.is_unknown) {
        job.inputs[SLOT_A] = read_matrix(&reading, A, settings[PRODUCT_TRANSA]);
        job.inputs[SLOT_B] = read_matrix(&reading, PRODUCT_B, settings[PRODUCT_TRANSB]);
        job.inputs[SLOT_C] = read_matrix(&reading, PRODUCT_C, settings[PRODUCT_TRANSC]);
        job.outputs[SLOT_C] = read_matrix(&reading, PRODUCT_D, 0);
        read_epilogue(&reading, &job);
    }
    monitor_enter();
    if (!reading.is_unknown)
        return submit(request, &reading, &job, PRODUCT_BETA);

    bool writes_bias = settings[PRODUCT_EPILOGUE] & EPILOGUE_BIAS_GRADIENTS;
    const uint64_t hidden[] = {writes_bias ? settings[PRODUCT_BIAS] : 0,
                               settings[PRODUCT_AUXILIARY], settings[PRODUCT_MAXIMUM]};

    return compute_nothing(request, hidden, sizeof hidden / sizeof *hidden);
}

int model_lt_transform(struct request *request)
{
    struct reading reading = {.request = request};
    struct job job = job_create(request, ALGEBRA_SUM);

    if (!job_prepare())
        return model_compute(request);
    monitor_leave();
    reading.is_unknown =
        !begin_reading(&reading, "cublasLtMatrixTransformDescGetAttribute", TRANSFORM_COUNT);
    if (!reading.is_unknown) {
        job.inputs[SLOT_A] = read_matrix(&reading, A, reading.settings[TRANSFORM_TRANSA]);
        job.inputs[SLOT_C] = read_matrix(&reading, TRANSFORM_B, reading.settings[TRANSFORM_TRANSB]);
        job.outputs[SLOT_C] = read_matrix(&reading, TRANSFORM_C, 0);
    }
    monitor_enter();
    reading.is_unknown |= !job.inputs[SLOT_A].exists;
    return submit(request, &reading, &job, TRANSFORM_BETA);
}
