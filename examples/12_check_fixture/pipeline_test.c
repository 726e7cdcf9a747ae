/* Tests written with Check. The fixture fails any of them whose fault never fires, that leaks, or
 * that leaves an error in the last-error slot. */
#include <cuda_runtime_api.h>
#include <gpufault/check.h>
#include <gpufault/check_fixture.h>

/* The code under test. */
struct pipeline {
    cudaStream_t stream;
    void *input, *output;
};

static void pipeline_close(struct pipeline *pipeline)
{
    GF_CHECK_LOG(cudaFree(pipeline->output));
    GF_CHECK_LOG(cudaFree(pipeline->input));
    GF_CHECK_LOG(cudaStreamDestroy(pipeline->stream));
}

static bool pipeline_open(struct pipeline *pipeline)
{
    *pipeline = (struct pipeline){};
    GF_CHECK_RETURN(false, cudaStreamCreate(&pipeline->stream));
    GF_CHECK_GOTO(failed, cudaMalloc(&pipeline->input, 1024));
    GF_CHECK_GOTO(failed, cudaMalloc(&pipeline->output, 1024));
    return true;
failed:
    pipeline_close(pipeline);
    return false;
}

static void pipeline_wait(struct pipeline *pipeline)
{
    GF_CHECK(cudaStreamSynchronize(pipeline->stream));
}

START_TEST(open_fails_when_memory_runs_out)
{
    struct pipeline pipeline;

    GF_ARM("cudaMalloc:2:oom");
    ck_assert(!pipeline_open(&pipeline));
}
END_TEST

START_TEST(open_survives_each_failure)
{
    GF_FOR_EACH_FAULT ("@runtime") {
        struct pipeline pipeline;
        bool is_open = pipeline_open(&pipeline);

        ck_assert(is_open == (gf_fired() == 0));
        gf_pause();
        if (is_open)
            pipeline_close(&pipeline);
        gf_resume();
    }
}
END_TEST

START_TEST(wait_aborts_when_the_context_is_lost)
{
    struct pipeline pipeline;

    ck_assert(pipeline_open(&pipeline));
    GF_ARM("@wait:1:fatal");
    pipeline_wait(&pipeline);
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("pipeline");
    TCase *tests = tcase_create("faults");
    SRunner *runner = srunner_create(suite);

    gf_add_check_fixture(tests);
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, open_fails_when_memory_runs_out);
    tcase_add_test(tests, open_survives_each_failure);
    if (srunner_fork_status(runner) == CK_FORK)
        tcase_add_test_raise_signal(tests, wait_aborts_when_the_context_is_lost, SIGABRT);
    suite_add_tcase(suite, tests);
    srunner_run_all(runner, CK_ENV);

    int failures = srunner_ntests_failed(runner);

    srunner_free(runner);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
