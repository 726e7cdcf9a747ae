#include "nccl/small_float.h"

#include "catalog_layouts.h"

#include <small_float.h>

static struct small_format format_of(int datatype)
{
    switch (datatype) {
    case VALUE_ncclFloat16:
        return SMALL_F16;
    case VALUE_ncclBfloat16:
        return SMALL_BF16;
    case VALUE_ncclFloat8e4m3:
        return SMALL_E4M3;
    default:
        return SMALL_E5M2;
    }
}

double small_float_decode(int datatype, uint16_t bits)
{
    return small_float_widen(bits, format_of(datatype));
}

uint16_t small_float_encode(int datatype, double value)
{
    bool saturates = datatype != VALUE_ncclFloat16 && datatype != VALUE_ncclBfloat16;

    return small_float_narrow((float)value, format_of(datatype), ROUND_NEAREST, saturates);
}
