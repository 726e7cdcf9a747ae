#include "libraries/host_generator.h"

#include "libraries/vendor.h"
#include "state/adoption.h"
#include "state/monitor.h"

static const char CURAND[] = "libcurand.so.10";

void *host_generator_create(int type)
{
    void *generator = nullptr;

    if (adoption_has_begun() || type == VALUE_CURAND_RNG_PSEUDO_MRG32K3A ||
        type == VALUE_CURAND_RNG_PSEUDO_MT19937)
        return nullptr;
    monitor_leave();

    int (*create)(void **, int) = vendor_function(CURAND, "curandCreateGeneratorHost");

    if (create && create(&generator, type) != 0)
        generator = nullptr;
    monitor_enter();
    return generator;
}

int host_generator_apply(const struct request *request, void *generator)
{
    monitor_leave();

    int (*apply)(void *, uint64_t) =
        vendor_function(CURAND, function_name(call_function(request->call)));
    int status = apply ? apply(generator, argument(request, 1)) : UNMODELLED;

    monitor_enter();
    return status;
}

int host_generator_draw(const struct request *request, void *generator, void *values, double first,
                        double second)
{
    typedef int narrow_draw(void *, void *, size_t, float, float);
    typedef int wide_draw(void *, void *, size_t, double, double, int method);
    size_t count = argument(request, 2);
    int status = UNMODELLED;

    monitor_leave();

    void *draw = vendor_function(CURAND, function_name(call_function(request->call)));

    if (draw && argument_count(request) > 3 && request_parameter(request, 3)->size == sizeof(float))
        status = ((narrow_draw *)draw)(generator, values, count, (float)first, (float)second);
    else if (draw)
        status =
            ((wide_draw *)draw)(generator, values, count, first, second, argument_int(request, 4));
    monitor_enter();
    return status;
}
