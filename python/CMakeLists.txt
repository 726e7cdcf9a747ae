# The agent lies beside the injector, where the command puts it on PYTHONPATH.
file(GLOB modules CONFIGURE_DEPENDS gpufault_agent/*.py)
foreach(module IN LISTS modules)
    configure_file(${module} ${GPUFAULT_LIB_DIR}/gpufault/agent/gpufault_agent/ COPYONLY)
endforeach()
configure_file(sitecustomize/sitecustomize.py ${GPUFAULT_LIB_DIR}/gpufault/agent/ COPYONLY)

install(FILES ${modules} DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpufault/agent/gpufault_agent)
install(FILES sitecustomize/sitecustomize.py DESTINATION ${CMAKE_INSTALL_LIBDIR}/gpufault/agent)
