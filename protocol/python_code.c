#include "python_code.h"

#include "catalog.h"

#include <fnmatch.h>
#include <string.h>

static const char *const installed[] = {
    "*/site-packages/*",
    "*/dist-packages/*",
    "*/lib/python3.*/*",
    "*/lib64/python3.*/*",
    "<frozen *",
    "<eval_with_key>*",
    "*/torchinductor_*/*",
    "*/.triton/*",
    "*/bin/pytest",
    "*/bin/py.test",
    "*/bin/torchrun",
    "*/python/gpufault/*",
    "*/gpufault/agent/*",
    "/lib/*",
    "/lib64/*",
    "/usr/lib/*-linux-gnu/*",
    "/usr/lib64/*",
    /* What a conda environment or a Python of its own keeps beside the user's libraries. */
    "*/libc.so*",
    "*/ld-linux*",
    "*/libffi*.so*",
    "*/libstdc++.so*",
    "*/libgcc_s.so*",
    "*/libgomp*.so*",
    "*/libc10*.so*",
    "*/libtorch*.so*",
    "*/libgpufault.so*",
};

bool python_name_parse(const char *module, struct python_name *name)
{
    if (strncmp(module, PYTHON_MODULE_PREFIX, strlen(PYTHON_MODULE_PREFIX)) != 0)
        return false;
    name->function = module + strlen(PYTHON_MODULE_PREFIX);
    name->function_length = strcspn(name->function, ":");
    name->file = name->function + name->function_length;
    return *name->file++ == ':';
}

bool python_is_interpreter(const char *path)
{
    const char *name = basename(path);

    return strcmp(name, "python") == 0 || fnmatch("python3*", name, 0) == 0 ||
           fnmatch("libpython3*", name, 0) == 0;
}

bool python_path_is_installed(const char *path)
{
    for (size_t index = 0; index < sizeof installed / sizeof *installed; index++)
        if (fnmatch(installed[index], path, 0) == 0)
            return true;
    return catalog_library_of_file(basename(path)) != LIBRARY_COUNT;
}
