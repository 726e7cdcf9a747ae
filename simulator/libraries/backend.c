/* cuDNN's backend API. Every graph of operations has one engine, with no notes and no knobs. */
#include "libraries/compute.h"
#include "libraries/handle.h"

enum { ATTRIBUTE = 1, REQUESTED = 3, COUNT, ELEMENTS };

int model_backend_checked(struct request *request)
{
    return object_find(argument(request, 0), RESOURCE_DESCRIPTOR) ? 0
                                                                  : STATUS_CUDNN_STATUS_BAD_PARAM;
}

static int reply_with_count(struct request *request, int64_t count)
{
    reply_if_asked(request, COUNT, count);
    return 0;
}

static int reply_with_number(struct request *request, int64_t number)
{
    if (argument(request, REQUESTED))
        reply_bytes(request, ELEMENTS, &number, sizeof number);
    return reply_with_count(request, 1);
}

int model_backend_attribute(struct request *request)
{
    if (model_backend_checked(request))
        return STATUS_CUDNN_STATUS_BAD_PARAM;
    switch (argument(request, ATTRIBUTE)) {
    /* These fill a descriptor that the program has made, and ours hold nothing. */
    case VALUE_CUDNN_ATTR_ENGINEHEUR_RESULTS:
    case VALUE_CUDNN_ATTR_ENGINECFG_ENGINE:
    case VALUE_CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG:
        return reply_with_count(request, 1);
    case VALUE_CUDNN_ATTR_ENGINE_KNOB_INFO:
    case VALUE_CUDNN_ATTR_ENGINE_NUMERICAL_NOTE:
    case VALUE_CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE:
    case VALUE_CUDNN_ATTR_ENGINECFG_KNOB_CHOICES:
        return reply_with_count(request, 0);
    case VALUE_CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT:
        return reply_with_number(request, 1);
    case VALUE_CUDNN_ATTR_ENGINE_GLOBAL_INDEX:
        return reply_with_number(request, 0);
    case VALUE_CUDNN_ATTR_ENGINECFG_WORKSPACE_SIZE:
    case VALUE_CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE:
        return reply_with_number(request, WORKSPACE_SIZE);
    default:
        return UNMODELLED;
    }
}

int model_backend_setting(struct request *request)
{
    struct library_descriptor *self = object_find(argument(request, 0), RESOURCE_DESCRIPTOR);
    const uint64_t *addresses = argument_pointer(request, 4);

    if (self && addresses &&
        argument(request, ATTRIBUTE) == VALUE_CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS &&
        argument_int(request, 3) > 0) {
        handle_list_clear(&self->tensors);
        handle_list_merge(&self->tensors, addresses, argument_int(request, 3));
    }
    return model_backend_checked(request);
}

/* A variant pack does not say which of its tensors are results. */
int model_backend_execute(struct request *request)
{
    const struct library_descriptor *pack = object_find(argument(request, 2), RESOURCE_DESCRIPTOR);

    return pack ? compute_nothing(request, pack->tensors.items, pack->tensors.count)
                : model_compute(request);
}
