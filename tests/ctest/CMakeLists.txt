gpufault_python_tests()
