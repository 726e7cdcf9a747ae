/* The scope guard in GoogleTest. A sticky error in one test does not reach the next. */
#include <cuda_runtime_api.h>
#include <gpufault/check.h>
#include <gpufault/fault_scope.h>
#include <gtest/gtest.h>

/* The code under test. */
class event
{
public:
    event() { GF_CHECK_THROW(cudaEventCreate(&handle_)); }
    ~event() { GF_CHECK_LOG(cudaEventDestroy(handle_)); }
    event(const event &) = delete;
    event &operator=(const event &) = delete;

    void record() const { GF_CHECK_THROW(cudaEventRecord(handle_, nullptr)); }
    void wait() const { GF_CHECK_THROW(cudaEventSynchronize(handle_)); }

private:
    cudaEvent_t handle_ = nullptr;
};

static void time_nothing()
{
    const event start, stop;

    start.record();
    stop.record();
    stop.wait();
}

/* Makes a problem a failure of the running test, instead of the end of the process. */
struct faults : gf::fault_scope {
    explicit faults(const char *spec)
        : fault_scope(spec, GF_VERIFY_ALL, [](const char *problems) { ADD_FAILURE() << problems; })
    {
    }
};

TEST(Timer, ReleasesTheFirstEventWhenTheSecondFails)
{
    const faults injected("cudaEventCreate:2:oom");

    EXPECT_THROW(time_nothing(), gf::out_of_memory);
}

TEST(Timer, ReportsALostContextAndWorksAfterTheScope)
{
    {
        const faults injected("@wait:1:cudaErrorIllegalAddress");

        EXPECT_THROW(time_nothing(), gf::context_lost);
    }
    EXPECT_NO_THROW(time_nothing());
}
