gpufault_folder(protocol gpufault_catalog)
target_include_directories(gpufault_protocol PUBLIC ${PROJECT_SOURCE_DIR}/include)
