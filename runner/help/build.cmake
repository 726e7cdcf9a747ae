# The man page and shell completion, made from the built command's own --help. They are laid out
# below share/ in the build tree as they are installed.
if(NOT CMAKE_CROSSCOMPILING)
    set(share ${PROJECT_BINARY_DIR}/share)
    file(GLOB generators ${CMAKE_CURRENT_LIST_DIR}/*.py)
    add_custom_command(
        OUTPUT ${share}/man/man1/gpufault.1 ${share}/bash-completion/completions/gpufault
            ${share}/zsh/site-functions/_gpufault ${share}/fish/vendor_completions.d/gpufault.fish
        COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/generate.py
            $<TARGET_FILE:gpufault_cli> ${share}
        DEPENDS gpufault_cli ${generators}
        COMMENT "Generating the man page and shell completion")
    add_custom_target(gpufault_help ALL DEPENDS ${share}/man/man1/gpufault.1)
    install(DIRECTORY ${share}/man/ TYPE MAN)
    install(DIRECTORY ${share}/bash-completion ${share}/zsh ${share}/fish TYPE DATA)
endif()
