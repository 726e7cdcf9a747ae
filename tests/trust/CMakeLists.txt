gpufault_test_program(forbid_patching SOURCES forbid_patching.c)
gpufault_test_program(fully_static SOURCES nothing.c LIBRARIES -static)

gpufault_python_tests()
