find_package(GTest)
if(NOT GTest_FOUND)
    message(WARNING "Example 14 is left out: it needs GoogleTest (libgtest-dev)")
    return()
endif()

add_executable(timer_test timer_test.cpp)
set_target_properties(timer_test PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(timer_test PRIVATE
    gpufault::inject gpufault::check CUDA::cudart_static GTest::gtest_main)
add_test(NAME example.14_googletest COMMAND timer_test)
