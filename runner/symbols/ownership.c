#include "symbols/ownership.h"

#include "model/intern.h"
#include "python_code.h"
#include "symbol_table.h"
#include "symbols/names.h"
#include "symbols/source.h"

#include <fnmatch.h>
#include <string.h>

/* Longer lines are generated code, and would only swell the reports. */
constexpr int SOURCE_LINE_LIMIT = 400;

static const char *const foreign_modules[] = {
    "/lib/*",
    "/lib64/*",
    "/usr/lib/*-linux-gnu/*",
    "/usr/lib64/*",
    "*/libc.so*",
    "*/libstdc++.so*",
    "*/libgcc_s.so*",
    "*/ld-linux*",
    "*/lib[atl]san.so*",
    "*/libgomp*.so*",
    "*/libcuda.so*",
    "*/libcudart*.so*",
    "*/libcublas*.so*",
    "*/libnccl.so*",
    "*/site-packages/*",
    "*/dist-packages/*",
    "*/libgpufault.so*",
    "linux-vdso*",
    nullptr,
};

/* What the compiler and our own macros put between the user's line and the call. */
static const char *const shim_files[] = {
    "*/cuda_runtime.h",
    "*/cuda_runtime_api.h",
    "*/crt/device_functions.h",
    "*/crt/host_runtime.h",
    "*.cudafe1.stub.c",
    "*/cublas_api.h",
    "*/cublas_v2.h",
    "*/cublasLt.h",
    "*/include/gpufault/*",
    nullptr,
};

static const char *const shim_functions[] = {
    "*__device_stub_*", "cudaError cuda[A-Z]*<*", "cudaLaunchKernel*", "__cudaLaunch*", nullptr,
};

static const char *const foreign_files[] = {
    "/usr/include/*",
    "/usr/lib/*",
    "/usr/local/include/*",
    "*/include/c++/*",
    "*/targets/*-linux/include/*",
    "*/cuda/include/*",
    "*/cuda-[0-9]*.[0-9]/include/*",
    "*/include/cccl/*",
    "*/include/thrust/*",
    "*/include/cub/*",
    "*/site-packages/*",
    "*/_deps/*-src/*",
    nullptr,
};

/* For code without debug information. */
static const char *const foreign_namespaces[] = {
    "std::", "__gnu_cxx::", "thrust::", "cub::", "gf::", nullptr};

static const char *const header_files[] = {"*.h",   "*.hh",  "*.hpp", "*.hxx",
                                           "*.cuh", "*.inl", nullptr};

/* nvcc rewrites these before they are compiled, which keeps their lines but not their columns. */
static const char *const cuda_files[] = {"*.cu", "*.cuh", nullptr};

static bool matches(const char *const *patterns, const char *text)
{
    for (; text && *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

bool path_matches(char *const *globs, const char *path)
{
    for (; path && globs && *globs; globs++) {
        g_autofree char *bare = g_canonicalize_filename(*globs, "/");
        g_autofree char *anywhere = g_strconcat(**globs == '/' ? "" : "*", bare, nullptr);

        if (**globs &&
            (fnmatch(anywhere, path, FNM_LEADING_DIR) == 0 || fnmatch(*globs, path, 0) == 0))
            return true;
    }
    return false;
}

static bool is_listed(const char *variable, const char *path)
{
    const char *list = g_getenv(variable);
    g_auto(GStrv) globs = list ? g_strsplit(list, ":", -1) : nullptr;

    return path_matches(globs, path);
}

/* The interpreter holds Py_BytesMain(), or is a program that only calls it. */
static bool is_python_itself(const char *path)
{
    struct image image;
    bool has_main = false;

    if (!python_is_interpreter(path) || !image_open(&image, path))
        return false;

    struct symbol_table table = symbol_table_dynamic(&image);

    for (size_t index = 0; index < table.count && !has_main; index++)
        has_main = strcmp(symbol_table_name(&table, index), "Py_BytesMain") == 0;
    image_close(&image);
    return has_main;
}

bool ownership_module_is_foreign(const char *path)
{
    return is_listed(FOREIGN_VARIABLE, path) ||
           (!is_listed(OWN_VARIABLE, path) &&
            (matches(foreign_modules, path) || python_path_is_installed(path) ||
             is_python_itself(path)));
}

bool frame_is_test_body(const struct frame *frame)
{
    static const char *const bodies[] = {"*::TestBody",          "*::TestBody(*",
                                         "*C_A_T_C_H_T_E_S_T_*", "*CATCH2_INTERNAL_T*",
                                         "*DOCTEST_ANON_FUNC_*", nullptr};

    return matches(bodies, frame->function);
}

static bool in_foreign_namespace(const char *function)
{
    g_autofree char *bare = name_bare(function ? function : "");

    for (const char *const *prefix = foreign_namespaces; *prefix; prefix++)
        if (g_str_has_prefix(bare, *prefix))
            return true;
    return false;
}

constexpr int IS_SHIM = 1;
constexpr int IS_FOREIGN = 2;
constexpr int IS_HEADER = 4;
constexpr int IS_CUDA = 8;
constexpr int IS_OWN = 16;

static unsigned classify_file(const char *file)
{
    bool is_disowned = is_listed(FOREIGN_VARIABLE, file);

    return IS_SHIM * matches(shim_files, file) |
           IS_OWN * (!is_disowned && is_listed(OWN_VARIABLE, file)) |
           IS_FOREIGN * (is_disowned || matches(foreign_files, file)) |
           IS_HEADER * matches(header_files, file) | IS_CUDA * matches(cuda_files, file);
}

static unsigned classify_function(const char *function)
{
    return IS_SHIM * matches(shim_functions, function) |
           IS_FOREIGN * in_foreign_namespace(function);
}

/* A few names make up all the stacks of a sweep. They are interned, and so last. */
static unsigned classify_once(GHashTable **known, unsigned (*classify)(const char *),
                              const char *name)
{
    void *classes;

    if (!*known)
        *known = g_hash_table_new(nullptr, nullptr);
    if (!g_hash_table_lookup_extended(*known, name, nullptr, &classes)) {
        classes = GUINT_TO_POINTER(classify(name));
        g_hash_table_insert(*known, (void *)name, classes);
    }
    return GPOINTER_TO_UINT(classes);
}

static unsigned classes_of(const struct frame *frame)
{
    static GHashTable *files, *functions;

    return classify_once(&files, classify_file, frame->file) |
           classify_once(&functions, classify_function, frame->function);
}

bool frame_is_in_header(const struct frame *frame)
{
    return classes_of(frame) & IS_HEADER;
}

static bool is_kernel_stub(const struct frame *frame)
{
    return frame->function && strstr(frame->function, "__device_stub_");
}

static bool is_shim(const GPtrArray *stack, unsigned index)
{
    const struct frame *frame = stack->pdata[index];

    if (classes_of(frame) & IS_SHIM)
        return true;

    /* nvcc gives a kernel's name and line to a host function that only calls the kernel's stub,
     * and the stub's name holds the kernel's. */
    const struct frame *callee = index > 0 ? stack->pdata[index - 1] : nullptr;

    if (!callee || !is_kernel_stub(callee) || !frame->function)
        return false;

    g_autofree char *bare = name_bare(frame->function);
    const char *last_part = strrchr(bare, ':') ? strrchr(bare, ':') + 1 : bare;
    g_autofree char *mangled = g_strdup_printf("%zu%s", strlen(last_part), last_part);
    g_autofree char *plain = g_strconcat("__device_stub_", last_part, nullptr);

    return strstr(callee->function, mangled) || strstr(callee->function, plain);
}

/* A header's `return cudaMalloc(...);` only hands the status on, so the caller's line says more. */
static bool is_forwarding_wrapper(const struct frame *frame)
{
    return frame->source && classes_of(frame) & IS_HEADER &&
           g_regex_match_simple("\\breturn\\s+(::)?\\w+(<.*>)?\\s*\\(", frame->source, G_REGEX_RAW,
                                0);
}

static void drop_start_up(GPtrArray *stack)
{
    for (unsigned i = stack->len; i-- > 0;) {
        if (g_strcmp0(((struct frame *)stack->pdata[i])->function, "main") == 0) {
            g_ptr_array_set_size(stack, i + 1);
            return;
        }
    }
}

void ownership_mark(GPtrArray *stack)
{
    unsigned shims = 0;
    bool met_user = false;

    drop_start_up(stack);
    for (unsigned i = 0; i < stack->len; i++) {
        struct frame *frame = stack->pdata[i];
        bool shim = is_shim(stack, i);

        shims += shim && shims == i;
        frame->foreign = shim || (!(classes_of(frame) & IS_OWN) &&
                                  (frame->foreign || classes_of(frame) & IS_FOREIGN));
        if (frame->foreign || !frame->file)
            continue;

        const char *text = source_line(frame->file, frame->line);

        if (text && strlen(text) <= SOURCE_LINE_LIMIT)
            frame->source = intern(text);
        if (classes_of(frame) & IS_CUDA)
            frame->column = 0;
        frame->foreign = !met_user && is_forwarding_wrapper(frame);
        met_user = !frame->foreign;
    }
    if (shims < stack->len)
        g_ptr_array_remove_range(stack, 0, shims);
}
