"""Sets a dropout descriptor of cuDNN, and prints each status and what the descriptor then holds."""

import sys
from ctypes import CDLL, byref, c_float, c_size_t, c_uint64, c_void_p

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
