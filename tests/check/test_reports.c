/* Names, context, handlers and the default report, with no injector and no device. */
#include "recorder.h"
#include "unit.h"

#include <cublas_v2.h>
#include <cuda.h>
#include <cudnn.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nccl.h>
#include <nvrtc.h>

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

/* cuBLASLt is the one library with no status type of its own. */
#define FAIL_IN_runtime(code) GF_CHECK_LOG((cudaError_t)(code))
#define FAIL_IN_driver(code) GF_CHECK_LOG((CUresult)(code))
#define FAIL_IN_cublas(code) GF_CHECK_LOG((cublasStatus_t)(code))
#define FAIL_IN_cublaslt FAIL_IN_cublas
#define FAIL_IN_curand(code) GF_CHECK_LOG((curandStatus_t)(code))
#define FAIL_IN_nccl(code) GF_CHECK_LOG((ncclResult_t)(code))
#define FAIL_IN_cusparse(code) GF_CHECK_LOG((cusparseStatus_t)(code))
#define FAIL_IN_cusolver(code) GF_CHECK_LOG((cusolverStatus_t)(code))
#define FAIL_IN_cufft(code) GF_CHECK_LOG((cufftResult)(code))
#define FAIL_IN_cudnn(code) GF_CHECK_LOG((cudnnStatus_t)(code))
#define FAIL_IN_nvrtc(code) GF_CHECK_LOG((nvrtcResult)(code))

static void expect_status(bool passed, const char *library, const char *name, int code)
{
    bool pending = strstr("cudaErrorNotReady CUDA_ERROR_NOT_READY ncclInProgress", name);
    bool may_be_second_name = strcmp(library, "cudnn") == 0;

    ck_assert_msg(passed == (code == 0 || pending), "%s", name);
    if (passed)
        return;
    ck_assert_str_eq(reported.library, strcmp(library, "cublaslt") ? library : "cublas");
    if (may_be_second_name)
        ck_assert_mem_eq(reported.name, name, strlen("CUDNN_STATUS_"));
    else
        ck_assert_str_eq(reported.name, name);
}

START_TEST(every_status_of_every_library_in_the_catalog_has_its_name)
{
#define STATUS(library, name, code, ...)                                                           \
    expect_status(FAIL_IN_##library(code), #library, #name, code);
#include "catalog_statuses.def"
    ck_assert_int_gt(reports, 300);
}
END_TEST

#define ASSERT_FLAGS(library, status, oom, lost)                                                   \
    ck_assert(!FAIL_IN_##library(status) && reported.out_of_memory == (oom) &&                     \
              reported.context_lost == (lost))

START_TEST(record_tells_out_of_memory_from_a_lost_context)
{
    ASSERT_FLAGS(runtime, cudaErrorMemoryAllocation, true, false);
    ASSERT_FLAGS(runtime, cudaErrorIllegalAddress, false, true);
    ASSERT_FLAGS(runtime, cudaErrorInvalidValue, false, false);
    ASSERT_FLAGS(driver, CUDA_ERROR_LAUNCH_FAILED, false, true);
    ASSERT_FLAGS(cublas, CUBLAS_STATUS_ALLOC_FAILED, true, false);
    ASSERT_FLAGS(curand, CURAND_STATUS_ALLOCATION_FAILED, true, false);
    ASSERT_FLAGS(cudnn, CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED, true, false);
    ASSERT_FLAGS(nccl, ncclUnhandledCudaError, false, false);
}
END_TEST

START_TEST(unknown_status_with_no_text_is_still_a_failure)
{
    ck_assert(!FAIL_IN_curand(12345));
    ck_assert_int_eq(reported.code, 12345);
    ck_assert_str_eq(reported.name, "an unnamed status");
    ck_assert_str_eq(reported.text, "");
}
END_TEST

static void *fail_as_rank_9(void *unused)
{
    gf_set_rank(9);
    FAIL_IN_nccl(ncclRemoteError);
    return unused;
}

START_TEST(context_belongs_to_its_thread)
{
    pthread_t thread;

    gf_set_communicator(0xabc);
    ck_assert_int_eq(pthread_create(&thread, nullptr, fail_as_rank_9, nullptr), 0);
    pthread_join(thread, nullptr);
    ck_assert(reported.context.rank == 9 && !reported.context.has_communicator);

    FAIL_IN_nccl(ncclRemoteError);
    ck_assert(!reported.context.has_rank && reported.context.communicator == 0xabc);
}
END_TEST

START_TEST(context_can_be_saved_and_restored)
{
    char text[] = "outer";

    gf_set_description(text);
    text[0] = '?';

    struct gf_context saved = gf_get_context();

    gf_set_description(nullptr);
    ck_assert(strcmp(gf_get_context().description, "") == 0);
    gf_set_context(&saved);
    ck_assert(strcmp(gf_get_context().description, "outer") == 0);
}
END_TEST

START_TEST(long_description_is_cut_between_characters)
{
    char text[401] = "";

    for (size_t at = 0; at < 400; at += 2)
        memcpy(text + at, "\xc3\xa9", 3);
    gf_set_description(text + 400 - 254);
    ck_assert(strcmp(gf_get_context().description, text + 400 - 254) == 0);

    text[1] = 'a';
    gf_set_description(text + 1);
    ck_assert(strcmp(gf_get_context().description + 249, "\xc3\xa9...") == 0);
}
END_TEST

static const struct gf_failure sample = {
    .library = "cublas",
    .code = 3,
    .name = "NAME",
    .text = "text",
    .call = "f(100 %s)",
    .file = "a.c",
    .line = 7,
    .function = "open",
    .context = {.has_rank = true, .has_communicator = true, .description = "step"},
};

START_TEST(line_has_every_part_and_is_cut_like_snprintf)
{
    const char *whole = "a.c:7: open: f(100 %s) failed with NAME (cublas 3): text "
                        "[rank 0, communicator 0x0, step]";
    char line[200];

    ck_assert_uint_eq(gf_format_failure(&sample, line, sizeof line), strlen(whole));
    ck_assert_str_eq(line, whole);
    ck_assert_uint_eq(gf_format_failure(&sample, line, 10), strlen(whole));
    ck_assert_str_eq(line, "a.c:7: op");
    ck_assert_uint_eq(gf_format_failure(&sample, nullptr, 0), strlen(whole));
}
END_TEST

/* Makes stderr a socket that keeps writes apart, and returns the end to read them from. */
static int capture_writes(void)
{
    int ends[2];

    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends), 0);
    dup2(ends[1], STDERR_FILENO);
    return ends[0];
}

START_TEST(default_report_is_one_write_however_long_the_texts)
{
    static char text[10000], line[20000];
    struct gf_failure failure = sample;
    int writes = capture_writes();

    memset(text, 'x', sizeof text - 1);
    failure.call = failure.file = failure.function = failure.text = text;
    gf_print_failure(&failure);

    ssize_t length = read(writes, line, sizeof line);

    ck_assert(length > 0 && length <= PIPE_BUF);
    ck_assert_ptr_nonnull(strstr(line, "x... failed with NAME (cublas 3)"));
    ck_assert_str_eq(line + length - 6, "step]\n");
    ck_assert_int_eq(read(writes, line, sizeof line), -1);
}
END_TEST

static void fail_again(const struct gf_failure *failure)
{
    record(failure);
    FAIL_IN_cufft(CUFFT_INVALID_PLAN);
}

START_TEST(check_that_fails_in_a_handler_goes_to_stderr)
{
    char line[PIPE_BUF] = "";
    int writes = capture_writes();

    gf_set_handler(fail_again);
    FAIL_IN_curand(CURAND_STATUS_OUT_OF_RANGE);
    ck_assert_int_eq(reports, 1);
    ck_assert_int_gt(read(writes, line, sizeof line), 0);
    ck_assert_ptr_nonnull(strstr(line, "CUFFT_INVALID_PLAN (cufft 1)\n"));
}
END_TEST

START_TEST(setting_a_handler_returns_the_previous_one)
{
    ck_assert(gf_set_handler(nullptr) == record);
    ck_assert(gf_set_handler(record) == gf_print_failure);
}
END_TEST

static char noted[32];
static int reports_when_noted = -1;

/* Stands where the injector's would. */
__attribute__((visibility("default"))) void gf_note_checked(const char *library, int code)
{
    snprintf(noted, sizeof noted, "%s %d", library, code);
    reports_when_noted = reports;
}

START_TEST(injector_hears_of_a_failure_before_the_handler)
{
    FAIL_IN_cusolver(CUSOLVER_STATUS_ALLOC_FAILED);
    ck_assert_str_eq(noted, "cusolver 2");
    ck_assert_int_eq(reports_when_noted, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_recording, nullptr);
    tcase_add_test(tests, every_status_of_every_library_in_the_catalog_has_its_name);
    tcase_add_test(tests, record_tells_out_of_memory_from_a_lost_context);
    tcase_add_test(tests, unknown_status_with_no_text_is_still_a_failure);
    tcase_add_test(tests, context_belongs_to_its_thread);
    tcase_add_test(tests, context_can_be_saved_and_restored);
    tcase_add_test(tests, long_description_is_cut_between_characters);
    tcase_add_test(tests, line_has_every_part_and_is_cut_like_snprintf);
    tcase_add_test(tests, default_report_is_one_write_however_long_the_texts);
    tcase_add_test(tests, check_that_fails_in_a_handler_goes_to_stderr);
    tcase_add_test(tests, setting_a_handler_returns_the_previous_one);
    tcase_add_test(tests, injector_hears_of_a_failure_before_the_handler);
}
