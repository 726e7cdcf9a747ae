/* Where cuDNN keeps the weights of a recurrent network: every layer's matrices, and then every
 * layer's biases. Frameworks make their parameters views of these. */
#include "libraries/handle.h"
#include "libraries/vendor.h"
#include "state/monitor.h"

static const char CUDNN[] = "libcudnn.so.9";
constexpr int BAD_PARAM = STATUS_CUDNN_STATUS_BAD_PARAM;

enum { CELL_LSTM = 2, CELL_GRU };
enum { BIAS_ON_INPUT = 1, BIAS_ON_BOTH, BIAS_ON_STATE };
enum { DATA_FLOAT, DATA_DOUBLE };

/* The arguments of cudnnGetRNNWeightParams. Each descriptor is followed by its address. */
enum { NETWORK = 1, LAYER, SPACE = 4, PART, MATRIX, BIAS = 8 };

struct network {
    int algorithm, cell, biases, is_bidirectional, skips_input, type, precision, math;
    int inputs, hidden, projected, layers;
};

struct tensor {
    int shape[3]; /* with no elements if the network has no such tensor */
    uint64_t offset_bytes;
};

static int read_network(const struct request *request, struct network *n)
{
    int (*get)(void *, int *, int *, int *, int *, int *, int *, int *, int *, int *, int *, int *,
               int *, void **, int *) = vendor_function(CUDNN, "cudnnGetRNNDescriptor_v8");

    return get ? get(argument_pointer(request, NETWORK), &n->algorithm, &n->cell, &n->biases,
                     &n->is_bidirectional, &n->skips_input, &n->type, &n->precision, &n->math,
                     &n->inputs, &n->hidden, &n->projected, &n->layers, &(void *){}, &(int){})
               : UNMODELLED;
}

static int gate_count(const struct network *network)
{
    return network->cell == CELL_LSTM ? 4 : network->cell == CELL_GRU ? 3 : 1;
}

/* The parts of a layer are each gate's for the input, each gate's for the state, and a projection.
 * Each direction counts as a layer. */
static struct tensor part_of(const struct network *network, int layer, int part, bool is_bias)
{
    int directions = 1 + network->is_bidirectional;
    int side = part / gate_count(network);
    int inputs = layer >= directions    ? directions * network->projected
                 : network->skips_input ? 0
                                        : network->inputs;

    if (side == 2)
        return (struct tensor){
            {!is_bias && network->projected < network->hidden, network->projected, network->hidden},
            0};
    if (!is_bias)
        return (struct tensor){
            {side || inputs, network->hidden, side ? network->projected : inputs}, 0};
    return (struct tensor){{network->biases == BIAS_ON_BOTH ||
                                network->biases == (side ? BIAS_ON_STATE : BIAS_ON_INPUT),
                            network->hidden, 1},
                           0};
}

/* One that is not there lies after all that are. */
static struct tensor locate(const struct network *network, int wanted_layer, int wanted_part,
                            bool wants_bias)
{
    uint64_t element_bytes = network->type == DATA_FLOAT ? 4 : network->type == DATA_DOUBLE ? 8 : 2;
    uint64_t offset = 0;

    for (int is_bias = 0; is_bias < 2; is_bias++) {
        for (int layer = 0; layer < network->layers << network->is_bidirectional; layer++) {
            for (int part = 0; part <= 2 * gate_count(network); part++) {
                struct tensor tensor = part_of(network, layer, part, is_bias);

                tensor.offset_bytes = offset;
                if (layer == wanted_layer && part == wanted_part && is_bias == wants_bias)
                    return tensor;
                offset += element_bytes * tensor.shape[0] * tensor.shape[1] * tensor.shape[2];
            }
        }
    }
    return (struct tensor){.offset_bytes = offset};
}

static int describe(const struct request *request, const struct network *network, unsigned index)
{
    int (*set)(void *, int, int, const int *, const int *) =
        vendor_function(CUDNN, "cudnnSetTensorNdDescriptor");
    struct tensor tensor =
        locate(network, argument_int(request, LAYER), argument_int(request, PART), index == BIAS);
    const int *shape = tensor.shape;

    if (!shape[1] || !set)
        return BAD_PARAM;
    reply_if_asked(request, index + 1,
                   shape[0] ? argument(request, SPACE) + tensor.offset_bytes : 0);
    if (!shape[0] || !argument(request, index))
        return 0;
    return set(argument_pointer(request, index), network->type, 3, shape,
               (int[]){shape[1] * shape[2], shape[2], 1});
}

int model_recurrent_weights(struct request *request)
{
    struct network network = {};

    if (!library_handle_of(request))
        return library_handle_refusal(request);
    monitor_leave();

    int status = read_network(request, &network);
    bool is_size = request_function(request) == FN_cudnnGetRNNWeightSpaceSize;

    if (!status)
        status = is_size ? reply(request, 2, locate(&network, -1, 0, false).offset_bytes)
                         : describe(request, &network, MATRIX);
    if (!status && !is_size)
        status = describe(request, &network, BIAS);
    monitor_enter();
    return status;
}
