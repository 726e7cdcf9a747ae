/* The driver's error text, and its functions looked up by name. They are those of whichever
 * libcuda.so.1 the process finds, which the injector has patched. */
#include "nvml/card_table.h"
#include "request.h"

#include <dlfcn.h>
#include <stdio.h>

constexpr int OLDEST_RUNTIME = 12000;
constexpr int NEWEST_SUFFIX = 4;
constexpr int PER_THREAD_FLAG = 2;
constexpr int NAME_BYTES = 128;

/* The symbols that replaced one still in use, and the version that first asks for each. */
static const struct {
    char name[48];
    int since;
} late_symbols[] = {
    {"cuCtxCreate_v4", 12050},
    {"cuCtxGetDevice_v2", 13000},
    {"cuCtxSynchronize_v2", 13000},
    {"cuCtxCreate_v3", 11040},
    {"cuEventElapsedTime_v2", 12080},
    {"cuGetProcAddress_v2", 12000},
    {"cuGraphAddDependencies_v2", 12030},
    {"cuGraphAddKernelNode_v2", 12000},
    {"cuGraphAddNode_v2", 12030},
    {"cuGraphExecUpdate_v2", 12000},
    {"cuGraphGetEdges_v2", 12030},
    {"cuGraphNodeGetDependencies_v2", 12030},
    {"cuGraphNodeGetDependentNodes_v2", 12030},
    {"cuGraphRemoveDependencies_v2", 12030},
    {"cuMemAdvise_v2", 12020},
    {"cuMemPrefetchAsync_v2", 12020},
    {"cuMemcpy3DBatchAsync_v2", 13000},
    {"cuMemcpyBatchAsync_v2", 13000},
    {"cuStreamGetCaptureInfo_v2", 11030},
    {"cuStreamGetCaptureInfo_v3", 12030},
    {"cuStreamGetCtx_v2", 12050},
    {"cuStreamUpdateCaptureDependencies_v2", 12030},
};

static bool is_too_new(const char *symbol, int version)
{
    for (size_t index = 0; index < sizeof late_symbols / sizeof *late_symbols; index++)
        if (strcmp(late_symbols[index].name, symbol) == 0)
            return version < late_symbols[index].since;
    return false;
}

static const struct symbol *variant(const char *stem, const char *suffix)
{
    char name[2 * NAME_BYTES];
    const struct symbol *symbol;

    snprintf(name, sizeof name, "%s%s", stem, suffix);
    symbol = catalog_find_symbol(name, CUDA_13);
    return symbol && symbol_function(symbol)->library == LIBRARY_DRIVER ? symbol : nullptr;
}

static const struct symbol *choose_symbol(const char *function, int version, bool is_per_thread)
{
    const struct symbol *symbol = nullptr;
    char stem[NAME_BYTES];

    for (int suffix = NEWEST_SUFFIX; !symbol && suffix > 0; suffix--) {
        snprintf(stem, sizeof stem, suffix > 1 ? "%s_v%d" : "%s", function, suffix);
        if (is_too_new(stem, version))
            continue;
        if (is_per_thread)
            symbol = variant(stem, "_ptsz") ? variant(stem, "_ptsz") : variant(stem, "_ptds");
        if (!symbol)
            symbol = variant(stem, "");
    }
    return symbol;
}

int model_entry_point(struct request *request)
{
    bool has_version = request_function(request) != FN_cudaGetDriverEntryPoint;
    int version = has_version ? argument_int(request, 2) : OLDEST_RUNTIME;
    uint64_t flags = argument(request, 2 + has_version);
    const struct symbol *symbol;
    void *driver;
    void *entry;

    if (!argument(request, 0) || !argument(request, 1))
        return INVALID_VALUE;
    /* Never closed: the program keeps what it is given. */
    driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver)
        return UNMODELLED;
    symbol = choose_symbol(argument_pointer(request, 0), version,
                           flags & PER_THREAD_FLAG || (!flags && request_is_per_thread(request)));
    entry = symbol ? dlsym(driver, catalog_text(symbol->name)) : nullptr;
    reply_if_asked(request, 3 + has_version,
                   entry ? 0 : VALUE_CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    return reply(request, 1, (uintptr_t)entry);
}

/* The driver's private interface. The vendor's own code asks for it whenever it runs, even for an
 * error's text, and does without it. */
int model_export_table(struct request *request)
{
    const struct card_table *table = card_table_find(argument_pointer(request, 1));

    reply_if_asked(request, 0, (uintptr_t)table);
    return table ? 0 : STATUS_CUDA_ERROR_NOT_SUPPORTED;
}

/* The stand-in driver has no sentences, so a status's text is its name. */
int model_driver_error_text(struct request *request)
{
    const struct status *status = catalog_find_status(LIBRARY_DRIVER, argument_int(request, 0));

    reply_if_asked(request, 1, status ? (uintptr_t)catalog_text(status->name) : 0);
    return status && argument(request, 1) ? 0 : INVALID_VALUE;
}
