"""Runs PTX through whichever libcuda.so.1 the process has: a GPU's, or the simulated device's."""

import ctypes
from ctypes import byref, c_size_t, c_uint64, c_void_p

HEADER = ".version 8.4\n.target sm_90\n.address_size 64\n"


class CudaError(Exception):
    """Its arguments are the function and its status."""


class Device:
    def __init__(self):
        self.library = ctypes.CDLL("libcuda.so.1")
        context = c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name, *arguments):
        if status := getattr(self.library, name)(*arguments):
            raise CudaError(name, status)

    def upload(self, data):
        address = c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(len(data)))
        self.call("cuMemcpyHtoD_v2", address, data, c_size_t(len(data)))
        return address

    def run(self, text, inputs, output_size, blocks, threads):
        """Launches the kernel `test(inputs, outputs)`, and returns the outputs' bytes."""
        module, kernel = c_void_p(), c_void_p()
        outputs = ctypes.create_string_buffer(output_size)
        self.call("cuModuleLoadData", byref(module), (HEADER + text).encode())
        self.call("cuModuleGetFunction", byref(kernel), module, b"test")
        buffers = [self.upload(inputs), self.upload(outputs.raw)]
        pointers = (c_void_p * 2)(*map(ctypes.addressof, buffers))
        self.call("cuLaunchKernel", kernel, blocks, 1, 1, threads, 1, 1, 0, None, pointers, None)
        self.call("cuMemcpyDtoH_v2", outputs, buffers[1], c_size_t(output_size))
        for buffer in buffers:
            self.call("cuMemFree_v2", buffer)
        self.call("cuModuleUnload", module)
        return outputs.raw
