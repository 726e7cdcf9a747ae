find_package(GTest)
if(NOT GTest_FOUND)
    message(WARNING "Example 14 is left out: it needs GoogleTest (libgtest-dev)")
    return()
endif()

add_executable(timer_test timer_test.cpp)
target_compile_features(timer_test PRIVATE cxx_std_17)
target_link_libraries(timer_test PRIVATE
    gpufault::inject gpufault::check CUDA::cudart_static GTest::gtest_main)
add_test(NAME example.14_googletest COMMAND timer_test)
