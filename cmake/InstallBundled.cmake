# Run at install time: copies the libraries that `command`, `injector` and `modules` need into
# `destination`, each under the name that is asked for, and with its licence.

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${command} LIBRARIES ${injector} MODULES ${modules}
    RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so)")
foreach(library IN LISTS libraries)
    get_filename_component(name ${library} NAME)
    get_filename_component(file ${library} REALPATH)
    file(INSTALL ${file} DESTINATION ${destination} RENAME ${name})

    get_filename_component(file_name ${file} NAME)
    execute_process(COMMAND dpkg-query --search */${file_name} OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "^([^:]+)")
        get_filename_component(licence /usr/share/doc/${CMAKE_MATCH_1}/copyright REALPATH)
        file(INSTALL ${licence} DESTINATION ${destination} RENAME ${name}.copyright OPTIONAL)
    endif()
endforeach()
