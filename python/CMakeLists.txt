# The agent lies beside the injector, where the command puts it on PYTHONPATH.
set(agent ${GPUFAULT_LIB_DIR}/gpufault/agent)
file(GLOB modules CONFIGURE_DEPENDS gpufault_agent/*.py)
foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    configure_file(${module} ${agent}/gpufault_agent/${name} COPYONLY)
endforeach()
configure_file(sitecustomize/sitecustomize.py ${agent}/sitecustomize.py COPYONLY)

install(FILES ${modules} DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpufault/agent/gpufault_agent)
install(FILES sitecustomize/sitecustomize.py DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpufault/agent)
