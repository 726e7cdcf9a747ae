#include "libraries/algebra/arguments.h"

#include "libraries/algebra/elements.h"

static const char *name_at(const struct arguments *arguments, int index)
{
    const struct request *request = arguments->request;

    return index < (int)argument_count(request)
               ? catalog_text(request_parameter(request, index)->name)
               : "";
}

static const char *type_at(const struct arguments *arguments, int index)
{
    return catalog_text(request_parameter(arguments->request, index)->type);
}

/* The index of the parameter, under any of its spellings, or 0. */
static int find(const struct arguments *arguments, const char *name)
{
    size_t length = strlen(name);

    for (int index = 1; index < (int)argument_count(arguments->request); index++) {
        const char *own = name_at(arguments, index);

        if (*own != *name || strncmp(own, name, length) != 0)
            continue;
        own += length;
        if (!*own || !strcmp(own, "P") || !strcmp(own, "array") || !strcmp(own, "_array"))
            return index;
    }
    return 0;
}

static int64_t integer_at(const struct arguments *arguments, int index)
{
    const struct parameter *parameter = request_parameter(arguments->request, index);
    const void *array = argument_pointer(arguments->request, index);

    if (parameter->kind == PARAMETER_INTEGER)
        return parameter->size == sizeof(int) ? argument_int(arguments->request, index)
                                              : (int64_t)argument(arguments->request, index);
    if (!array)
        return -1;
    return parameter->pointee_size == sizeof(int) ? ((const int *)array)[arguments->group]
                                                  : ((const int64_t *)array)[arguments->group];
}

bool arguments_have(const struct arguments *arguments, const char *name)
{
    return find(arguments, name) > 0;
}

int64_t arguments_integer(const struct arguments *arguments, const char *name)
{
    int index = find(arguments, name);

    return index ? integer_at(arguments, index) : 0;
}

uint64_t arguments_address(const struct arguments *arguments, const char *name)
{
    int index = find(arguments, name);

    return index ? argument(arguments->request, index) : 0;
}

int64_t arguments_up_to(struct arguments *arguments, const char *name, int64_t most)
{
    int64_t value = arguments_integer(arguments, name);

    if (value >= 0 && value <= most)
        return value;
    arguments->is_invalid = true;
    return 0;
}

/* The type of alpha and beta for the call's cublasComputeType_t. */
static int scale_type(const struct arguments *arguments)
{
    bool is_complex = element_is_complex((int)arguments_integer(arguments, "Ctype"));
    int64_t compute = arguments_integer(arguments, "computeType");

    switch (compute) {
    case 64 ... 65:
        return VALUE_CUDA_R_16F;
    case 70 ... 71:
    case 79:
        return is_complex ? VALUE_CUDA_C_64F : VALUE_CUDA_R_64F;
    case 72 ... 73:
        return VALUE_CUDA_R_32I;
    case 68 ... 69:
    case 74 ... 78:
        return is_complex ? VALUE_CUDA_C_32F : VALUE_CUDA_R_32F;
    default:
        /* Programs from before CUDA 11 give a cudaDataType. */
        return (int)compute;
    }
}

static int element_type(const struct arguments *arguments, int index)
{
    static const struct {
        char word[16];
        int type;
    } words[] = {{"bfloat16", VALUE_CUDA_R_16BF},     {"float", VALUE_CUDA_R_32F},
                 {"double", VALUE_CUDA_R_64F},        {"cuComplex", VALUE_CUDA_C_32F},
                 {"DoubleComplex", VALUE_CUDA_C_64F}, {"__half", VALUE_CUDA_R_16F},
                 {"int64_t", VALUE_CUDA_R_64I},       {"int", VALUE_CUDA_R_32I}};
    const char *name = name_at(arguments, index);

    for (size_t each = 0; each < sizeof words / sizeof *words; each++)
        if (strstr(type_at(arguments, index), words[each].word))
            return words[each].type;
    if ((!strncmp(name, "alpha", 5) || !strncmp(name, "beta", 4)) && find(arguments, "computeType"))
        return scale_type(arguments);
    while (*name_at(arguments, ++index))
        if (strstr(type_at(arguments, index), "cudaDataType"))
            return argument_int(arguments->request, index);
    return -1;
}

struct operand arguments_matrix(const struct arguments *arguments, const char *name, int64_t rows,
                                int64_t columns)
{
    int index = find(arguments, name);
    const char *star = strchr(type_at(arguments, index), '*');
    struct operand operand = operand_matrix(argument(arguments->request, index),
                                            element_type(arguments, index), rows, columns, rows);

    operand.is_listed = star && strpbrk(star + 1, "*[");
    if (operand.is_listed)
        operand.address += arguments->first * sizeof(uint64_t);
    if (strcmp(name_at(arguments, index), "AP") == 0) {
        operand.storage = STORED_PACKED;
        return operand;
    }
    index += strcasestr(name_at(arguments, index + 1), "type") ? 2 : 1;
    operand.leading = integer_at(arguments, index);
    if (!strncmp(name_at(arguments, index + 1), "stride", 6))
        operand.stride = integer_at(arguments, index + 1);
    return operand;
}

struct operand arguments_vector(const struct arguments *arguments, const char *name, int64_t count)
{
    struct operand operand = arguments_matrix(arguments, name, count, 1);

    operand.step = operand.leading;
    operand.leading = count;
    if (operand.step < 0 && count > 0)
        operand.origin = (int64_t)((uint64_t)(1 - count) * operand.step);
    return operand;
}

struct operand arguments_scalars(struct arguments *arguments, const char *name, int count)
{
    int index = find(arguments, name);
    int type = element_type(arguments, index);
    uint64_t address = argument(arguments->request, index);
    struct operand operand =
        operand_scalars(address ? address + arguments->group * element_bytes(type) : 0, type, count,
                        arguments->has_device_scalars);

    arguments->is_invalid |= !address || (operand.may_be_on_host && !operand.is_held);
    return operand;
}
