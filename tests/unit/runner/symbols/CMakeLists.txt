gpufault_unit_tests(gpufault_runner_symbols)

# The same code at each level of optimisation and of debug information.
foreach(variant IN ITEMS "plain;-O0;-g" "optimised;-O2;-g" "nodebug;-O0;-g0")
    list(POP_FRONT variant name)
    add_library(symbols_${name} MODULE subject.cpp)
    target_compile_options(symbols_${name} PRIVATE -std=c++23 ${variant})
    target_compile_definitions(unit.symbols.symbols PRIVATE
        SUBJECT_${name}="$<TARGET_FILE:symbols_${name}>")
    add_dependencies(unit.symbols.symbols symbols_${name})
endforeach()
