# Python cannot load an injector that needs a sanitizer's runtime.
if(NOT GPUFAULT_SANITIZE)
    gpufault_python_tests()
endif()
