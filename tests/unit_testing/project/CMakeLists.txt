# A user's project, for test_cmake.py. Tests named bad_* must fail, and the others must pass.
cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES C)
enable_testing()

if(FETCH_FROM)
    include(FetchContent)
    FetchContent_Declare(gpufault SOURCE_DIR ${FETCH_FROM})
    FetchContent_MakeAvailable(gpufault)
else()
    find_package(gpufault REQUIRED)
endif()

set(second SPEC cudaMalloc:2:oom)
gpufault_add_test(NAME good_exit ${second} COMMAND ending EXIT_CODE 3 MESSAGE "no mem.ry" NO_LEAKS)
gpufault_add_test(NAME good_signal ${second} COMMAND ending abort SIGNAL sigabrt)
gpufault_add_test(NAME good_text SPEC "cudaMalloc:2:oom:size>=1;\ncudaFree:*"
    COMMAND ending exit "a;b" "" "\${c} \"d\"" --version
    EXIT_CODE 3 MESSAGE [[^<a;b><><\${c} "d"><--version>]])
gpufault_add_test(NAME good_launcher ${second} FLAGS --seed 1 WORKING_DIRECTORY /
    COMMAND sh -c "pwd && '$<TARGET_FILE:ending>'" EXIT_CODE 3 MESSAGE "^/\n")
gpufault_add_sweep(NAME good_sweep COMMAND ending FLAGS -j 2)

gpufault_add_test(NAME bad_unfired SPEC cudaMalloc:3 COMMAND ending)
gpufault_add_test(NAME bad_one_unfired SPEC cudaMalloc:2,@launch COMMAND ending abort SIGNAL ABRT)
gpufault_add_test(NAME bad_status ${second} COMMAND ending)
gpufault_add_test(NAME bad_no_signal ${second} COMMAND ending 134 SIGNAL SIGABRT)
gpufault_add_test(NAME bad_other_signal ${second} COMMAND ending abort SIGNAL SIGSEGV)
gpufault_add_test(NAME bad_only_injector_spoke ${second} COMMAND ending quietly
    EXIT_CODE 3 MESSAGE cudaErrorMemoryAllocation)
gpufault_add_test(NAME bad_leak ${second} COMMAND ending leak EXIT_CODE 3 NO_LEAKS)
gpufault_add_sweep(NAME bad_sweep COMMAND ending quietly)
gpufault_add_sweep(NAME bad_sweep_of_nothing COMMAND true)

# After its tests, which add_test() allows too.
find_package(CUDAToolkit REQUIRED)
add_executable(ending ../ending.c)
target_link_libraries(ending PRIVATE CUDA::cudart_static)
