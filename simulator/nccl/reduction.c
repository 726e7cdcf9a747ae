#include "nccl/reduction.h"

#include "nccl/communicator.h"
#include "nccl/small_float.h"
#include "state/blocks.h"
#include "state/bytes.h"

/* A step that is no ncclRedOp_t of its own. */
constexpr int DIVIDE = -1;

struct scaled_sum {
    struct object object;
    int datatype;
    struct reduction reduction;
};

/* The right side of a step over many elements: an array, or one element for them all. */
struct operand {
    const void *elements;
    size_t stride;
    int divisor; /* instead, for DIVIDE */
};

/* Sums and products are in `wide`, so that an integer wraps as it does on the device. */
#define DEFINE_STEP(name, type, wide)                                                              \
    static inline type name##_step(int kind, type left, type right, int divisor)                   \
    {                                                                                              \
        switch (kind) {                                                                            \
        case VALUE_ncclProd:                                                                       \
            return (type)((wide)left * (wide)right);                                               \
        case VALUE_ncclMax:                                                                        \
            return left > right ? left : right;                                                    \
        case VALUE_ncclMin:                                                                        \
            return left < right ? left : right;                                                    \
        case DIVIDE:                                                                               \
            return (type)(left / divisor);                                                         \
        default:                                                                                   \
            return (type)((wide)left + (wide)right);                                               \
        }                                                                                          \
    }                                                                                              \
    static void name##_steps(int kind, type total[], struct operand right, size_t count)           \
    {                                                                                              \
        for (size_t index = 0; index < count; index++)                                             \
            total[index] =                                                                         \
                name##_step(kind, total[index],                                                    \
                            ((const type *)right.elements)[index * right.stride], right.divisor);  \
    }

DEFINE_STEP(int8, int8_t, uint64_t)
DEFINE_STEP(uint8, uint8_t, uint64_t)
DEFINE_STEP(int32, int32_t, uint64_t)
DEFINE_STEP(uint32, uint32_t, uint64_t)
DEFINE_STEP(int64, int64_t, uint64_t)
DEFINE_STEP(uint64, uint64_t, uint64_t)
DEFINE_STEP(float32, float, float)
DEFINE_STEP(float64, double, double)

static void small_float_steps(int kind, int datatype, unsigned char *total, struct operand right,
                              size_t count)
{
    size_t size = nccl_datatype_bytes(datatype);

    for (size_t index = 0; index < count; index++) {
        uint16_t left = 0;
        uint16_t other = 0;

        memcpy(&left, total + index * size, size);
        memcpy(&other, (const char *)right.elements + index * right.stride * size, size);
        left = small_float_encode(datatype,
                                  float64_step(kind, small_float_decode(datatype, left),
                                               small_float_decode(datatype, other), right.divisor));
        memcpy(total + index * size, &left, size);
    }
}

static void steps(int kind, int datatype, void *total, struct operand right, size_t count)
{
    static const uint64_t zero;

    if (!right.elements)
        right = (struct operand){&zero, 0, right.divisor};
    switch (datatype) {
    case VALUE_ncclInt8:
        return int8_steps(kind, total, right, count);
    case VALUE_ncclUint8:
        return uint8_steps(kind, total, right, count);
    case VALUE_ncclInt32:
        return int32_steps(kind, total, right, count);
    case VALUE_ncclUint32:
        return uint32_steps(kind, total, right, count);
    case VALUE_ncclInt64:
        return int64_steps(kind, total, right, count);
    case VALUE_ncclUint64:
        return uint64_steps(kind, total, right, count);
    case VALUE_ncclFloat32:
        return float32_steps(kind, total, right, count);
    case VALUE_ncclFloat64:
        return float64_steps(kind, total, right, count);
    default:
        return small_float_steps(kind, datatype, total, right, count);
    }
}

void reduction_prepare(const struct reduction *reduction, int datatype, void *elements,
                       size_t count)
{
    uint64_t scale = reduction->scale;
    unsigned size = nccl_datatype_bytes(datatype);

    if (!reduction->is_scaled)
        return;
    if (block_classify(reduction->scale_address, size) > MEMORY_PAGEABLE)
        bytes_read(&scale, reduction->scale_address, size);
    steps(VALUE_ncclProd, datatype, elements, (struct operand){.elements = &scale}, count);
}

void reduction_combine(const struct reduction *reduction, int datatype, void *total,
                       const void *part, size_t count)
{
    steps(reduction->kind, datatype, total, (struct operand){.elements = part, .stride = 1}, count);
}

void reduction_finish(const struct reduction *reduction, int datatype, void *total, size_t count,
                      int ranks)
{
    if (reduction->kind == VALUE_ncclAvg)
        steps(DIVIDE, datatype, total, (struct operand){.divisor = ranks}, count);
}

bool reduction_find(uint64_t handle, int datatype, struct reduction *reduction)
{
    const struct scaled_sum *sum;

    if (handle <= VALUE_ncclAvg) {
        *reduction = (struct reduction){.kind = (int)handle};
        return true;
    }
    sum = object_find(handle, OBJECT_REDUCTION);
    if (sum)
        *reduction = sum->reduction;
    return sum && sum->datatype == datatype;
}

int model_reduction_create(struct request *request)
{
    int status = communicator_admit(communicator_of(request));
    uint64_t datatype = argument(request, 2);
    struct scaled_sum *sum;

    if (status)
        return status;
    if (!argument(request, 0) || !argument(request, 1) || datatype >= VALUE_ncclNumTypes)
        return NCCL_BAD_ARGUMENT;
    sum = object_create_as(object_small_handle(), OBJECT_REDUCTION, sizeof *sum, nullptr);
    sum->datatype = (int)datatype;
    sum->reduction = (struct reduction){.kind = VALUE_ncclSum, .is_scaled = true};
    if (argument(request, 3) == VALUE_ncclScalarDevice)
        sum->reduction.scale_address = argument(request, 1);
    else
        memcpy(&sum->reduction.scale, argument_pointer(request, 1), nccl_datatype_bytes(datatype));
    return reply(request, 0, sum->object.handle);
}

int model_reduction_destroy(struct request *request)
{
    return communicator_of(request) && object_destroy_handle(argument(request, 0), OBJECT_REDUCTION)
               ? 0
               : NCCL_BAD_ARGUMENT;
}
