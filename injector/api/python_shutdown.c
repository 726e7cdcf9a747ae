/* Two callbacks for Python's Py_AtExit(), which the agent (python/gpufault_agent/freezing.py) puts
 * around all others. It leaves the objects of packages unfreed, and binding libraries such as
 * nanobind would list them as leaks. */
#include <stdio.h>

static FILE *program_stderr;

__attribute__((visibility("default"))) void gf_python_mute(void)
{
    FILE *nowhere = fopencookie(nullptr, "w", (cookie_io_functions_t){});

    if (nowhere) {
        program_stderr = stderr;
        stderr = nowhere;
    }
}

__attribute__((visibility("default"))) void gf_python_unmute(void)
{
    if (program_stderr)
        stderr = program_stderr;
}
