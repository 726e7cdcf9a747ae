#include "unit.h"

#include "call.h"

static struct call call_of(const char *name, const uint64_t *arguments)
{
    struct call call = {.symbol = catalog_find_symbol(name, CUDA_13)};

    ck_assert_ptr_nonnull(call.symbol);
    for (unsigned index = 0; index < call.symbol->parameter_count; index++)
        call.words[symbol_parameter(call.symbol, index)->word] = arguments[index];
    return call;
}

START_TEST(every_symbol_is_found_in_its_versions)
{
    for (const struct symbol *each = catalog_symbols; each < catalog_symbols + SYMBOL_COUNT; each++)
        for (enum cuda_version version = CUDA_12; version <= CUDA_13; version++)
            if (each->versions & version)
                ck_assert_ptr_eq(catalog_find_symbol(catalog_text(each->name), version), each);
}
END_TEST

START_TEST(every_function_has_a_named_likely_error)
{
    for (unsigned id = 0; id < FUNCTION_COUNT; id++) {
        const struct function *function = &catalog_functions[id];

        ck_assert_int_ne(function->errors[0], 0);
        ck_assert_ptr_nonnull(catalog_find_status(function->library, function->errors[0]));
    }
}
END_TEST

START_TEST(source_name_covers_its_symbols_but_not_the_legacy_one)
{
    ck_assert_int_eq(catalog_find_symbol("cublasSgemm_v2_64", CUDA_13)->function, FN_cublasSgemm);
    ck_assert_int_eq(catalog_find_symbol("cuMemcpyHtoD_v2_ptds", CUDA_13)->function,
                     FN_cuMemcpyHtoD);
    ck_assert_ptr_null(catalog_find_symbol("cublasSgemm", CUDA_13));
}
END_TEST

START_TEST(signature_follows_the_cuda_version)
{
    ck_assert_int_eq(symbol_parameter(catalog_find_symbol("cudaMemAdvise", CUDA_12), 3)->size, 4);
    ck_assert_int_eq(symbol_parameter(catalog_find_symbol("cudaMemAdvise", CUDA_13), 3)->size, 8);
}
END_TEST

START_TEST(files_name_their_libraries)
{
    ck_assert_int_eq(catalog_library_of_file("libcublas.so.12"), LIBRARY_CUBLAS);
    ck_assert_int_eq(catalog_library_of_file("libcublasLt.so.13"), LIBRARY_CUBLASLT);
    ck_assert_int_eq(catalog_library_of_file("libcudart-9335f6a2.so.12"), LIBRARY_RUNTIME);
    ck_assert(catalog_is_vendor_file("libcufile.so.0"));
    ck_assert(!catalog_is_vendor_file("libcudf.so"));
}
END_TEST

static const struct {
    const char *symbol;
    uint64_t arguments[8], bytes;
} sizes[] = {
    {"cudaMalloc", {0, 100}, 100},
    {"cudaMallocPitch", {0, 0, 10, 20}, 200},
    {"cudaMallocPitch", {0, 0, 1ULL << 40, 1ULL << 40}, UINT64_MAX},
    {"cuMemsetD32_v2", {0, 0, 5}, 20},
    {"cublasSetVector", {0xffffffff00000003, 8}, 24},
    {"ncclAllReduce", {0, 0, 6, 8}, 48},
    {"cudaFree", {64}, 0},
};

START_TEST(call_knows_its_size)
{
    struct call call = call_of(sizes[_i].symbol, sizes[_i].arguments);

    ck_assert_uint_eq(call_size_bytes(&call), sizes[_i].bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_symbol_is_found_in_its_versions);
    tcase_add_test(tests, every_function_has_a_named_likely_error);
    tcase_add_test(tests, source_name_covers_its_symbols_but_not_the_legacy_one);
    tcase_add_test(tests, signature_follows_the_cuda_version);
    tcase_add_test(tests, files_name_their_libraries);
    tcase_add_loop_test(tests, call_knows_its_size, 0, sizeof sizes / sizeof *sizes);
}
