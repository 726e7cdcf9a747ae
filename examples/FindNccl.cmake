# Sets NCCL_LIBRARY, and CUDA_LIBRARY_FOLDERS to where the toolkit's libraries really are. The
# libcudart that CMake has found may be a link in a folder that holds nothing else of the toolkit.
file(REAL_PATH ${CUDA_cudart_LIBRARY} real_runtime)
cmake_path(GET real_runtime PARENT_PATH CUDA_LIBRARY_FOLDERS)
find_library(NCCL_LIBRARY nccl HINTS ${CUDA_LIBRARY_FOLDERS} ${CUDAToolkit_LIBRARY_ROOT}
    ENV NCCL_ROOT PATH_SUFFIXES lib lib64)
