/* The throwing policies against injected faults in five libraries. */
#include "faults.h"

#include <optional>
#include <string>

template <class Error, class Action> static gf::error caught(Action action)
{
    try {
        action();
    } catch (const Error &error) {
        return error;
    }
    ck_abort_msg("nothing was thrown");
    std::terminate();
}

START_TEST(throw_carries_the_record_and_no_context)
{
    arm_fault(_i);
    gf_set_rank(4);

    const gf::error error = caught<gf::error>([&] { CALL_UNDER(GF_CHECK_THROW, _i, ); });

    ck_assert_int_eq(reports, 1);
    ck_assert_str_eq(error.failure().name, expected->name);
    ck_assert_ptr_nonnull(strstr(error.what(), expected->name));
    ck_assert(!error.failure().context.has_rank && !error.failure().context.has_communicator);
}
END_TEST

START_TEST(throw_with_carries_rank_communicator_and_description)
{
    arm_fault(_i);

    const gf::error error = caught<gf::error>([&] {
        const auto where = gf::context().rank(3).communicator(0xfeed);

        CALL_UNDER(GF_CHECK_THROW_WITH, _i, gf::context(where).description(std::string("ring")), );
    });

    ck_assert_int_eq(error.failure().context.rank, 3);
    ck_assert_uint_eq(reported.context.communicator, 0xfeed);
    ck_assert_ptr_nonnull(strstr(error.what(), " [rank 3, communicator 0xfeed, ring]"));
}
END_TEST

static std::string bracket_of(const gf::context &where)
{
    const gf::error error = caught<gf::error>([&] { GF_CHECK_THROW_WITH(where, ncclSystemError); });

    return strrchr(error.what(), '[');
}

START_TEST(each_part_of_the_context_is_optional)
{
    start_recording();
    gf_set_rank(8);
    ck_assert(bracket_of(gf::context().rank(0)) == "[rank 0]");
    ck_assert(bracket_of(gf::context().communicator(0)) == "[communicator 0x0]");
    ck_assert(bracket_of(gf::context().description("tree")) == "[tree]");
    ck_assert(bracket_of(gf::context::of_thread().description("tree")) == "[rank 8, tree]");
}
END_TEST

START_TEST(context_is_evaluated_only_on_failure)
{
    int rank = 0;

    ck_assert(GF_CHECK_THROW_WITH(gf::context().rank(++rank), ncclSuccess) == ncclSuccess);
    ck_assert(GF_CHECK_THROW_WITH(gf::context().rank(++rank), ncclInProgress) == ncclInProgress);
    ck_assert_int_eq(rank, 0);
}
END_TEST

static std::string kind_thrown(const char *spec)
{
    GF_ARM(spec);
    try {
        GF_CHECK_THROW(cudaMalloc(&made.memory, 256));
    } catch (const gf::out_of_memory &) {
        return "out of memory";
    } catch (const gf::context_lost &) {
        return "context lost";
    } catch (const std::runtime_error &) {
        return "other";
    }
    return "none";
}

START_TEST(out_of_memory_and_a_lost_context_are_caught_apart)
{
    ck_assert(kind_thrown("cudaMalloc:1:oom") == "out of memory");
    ck_assert(kind_thrown("cudaMalloc:1:cudaErrorInvalidValue") == "other");
    ck_assert(kind_thrown("cudaMalloc:1:fatal") == "context lost");
}
END_TEST

struct checks_when_destroyed {
    int index;

    ~checks_when_destroyed() { CALL_UNDER(GF_CHECK_LOG, index, ); }
};

START_TEST(log_in_a_destructor_lets_an_exception_pass)
{
    arm_fault(_i);
    try {
        [[maybe_unused]] const checks_when_destroyed local{_i};

        throw std::logic_error("unwinding");
    } catch (const std::logic_error &) {
        ck_assert_int_eq(reports, 1);
    }
}
END_TEST

static std::optional<int> never_throws(int index) noexcept
{
    CALL_UNDER(GF_CHECK_RETURN, index, {}, );
    return 1;
}

START_TEST(return_serves_a_noexcept_function)
{
    arm_fault(_i);
    ck_assert(!never_throws(_i));
}
END_TEST

void add_tests(TCase *tests)
{
    gf_add_check_fixture(tests);
    tcase_add_loop_test(tests, throw_carries_the_record_and_no_context, 0, FAULT_COUNT);
    tcase_add_loop_test(tests, throw_with_carries_rank_communicator_and_description, 0,
                        FAULT_COUNT);
    tcase_add_test(tests, each_part_of_the_context_is_optional);
    tcase_add_test(tests, context_is_evaluated_only_on_failure);
    tcase_add_test(tests, out_of_memory_and_a_lost_context_are_caught_apart);
    tcase_add_loop_test(tests, log_in_a_destructor_lets_an_exception_pass, 0, FAULT_COUNT);
    tcase_add_loop_test(tests, return_serves_a_noexcept_function, 0, FAULT_COUNT);
}
