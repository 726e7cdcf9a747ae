"""Sets cuDNN's dropout and RNN descriptors, and prints what it then says of them."""

import sys
from ctypes import CDLL, byref, c_float, c_int, c_size_t, c_uint64, c_void_p

cuda, cudnn = (CDLL(f"{sys.argv[1]}/{name}.so") for name in ("libcudart", "libcudnn"))
handle, dropout, states = c_void_p(), c_void_p(), c_void_p()
size, probability, seed = c_size_t(), c_float(), c_uint64()
assert cudnn.cudnnCreate(byref(handle)) == cudnn.cudnnCreateDropoutDescriptor(byref(dropout)) == 0
assert cudnn.cudnnDropoutGetStatesSize(handle, byref(size)) == 0
assert cuda.cudaMalloc(byref(states), size) == 0
print(
    cudnn.cudnnSetDropoutDescriptor(dropout, handle, c_float(0.25), states, size, c_uint64(7)),
    cudnn.cudnnGetDropoutDescriptor(
        dropout, handle, byref(probability), byref(states), byref(seed)
    ),
    probability.value,
    seed.value,
    cudnn.cudnnSetDropoutDescriptor(None, handle, c_float(0.25), states, size, c_uint64(7)),
    cudnn.cudnnDestroyDropoutDescriptor(dropout),
)

# A bidirectional LSTM of two layers, with 3 inputs, 4 hidden values and both biases.
network, tensor, address = c_void_p(), c_void_p(), c_void_p()
shape, strides, kind, rank = (c_int * 3)(), (c_int * 3)(), c_int(), c_int()
cudnn.cudnnCreateRNNDescriptor(byref(network)), cudnn.cudnnCreateTensorDescriptor(byref(tensor))
assert cudnn.cudnnSetRNNDescriptor_v8(network, 0, 2, 2, 1, 0, 0, 0, 0, 3, 4, 4, 2, None, 0) == 0
assert cudnn.cudnnGetRNNWeightSpaceSize(handle, network, byref(size)) == 0
assert cuda.cudaMalloc(byref(states), size) == 0
place = (handle, network, 2, size, states, 1)
assert cudnn.cudnnGetRNNWeightParams(*place, tensor, byref(address), None, None) == 0
assert cudnn.cudnnGetTensorNdDescriptor(tensor, 3, byref(kind), byref(rank), shape, strides) == 0
print(size.value, address.value - states.value, *shape)
