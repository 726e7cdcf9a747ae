#include "engine/suite.h"

#include "ctest/listing.h"
#include "ctest/offer.h"
#include "process/launch.h"
#include "process/progress.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

constexpr int LOOK_INTERVAL_MS = 10;
constexpr int SHOWN_LOG_BYTES = 600;

struct suite {
    struct subject *subject;
    bool has_started;

    char *build; /* NULL for one command, which has nothing below */
    const struct launch_options *launch;
    struct listing listing;
    json_t *waiting; /* the tests that have not been offered */
    char **environment;
    char *log;
    int listener;
    GPid ctest; /* 0 once it has ended */
    struct offer offer;
    pid_t fixture; /* the test that has been told to run for real first */
};

struct suite *suite_of_one(struct subject *subject)
{
    return g_memdup2(&(struct suite){.subject = subject}, sizeof(struct suite));
}

static void end_with_parent(void *)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static bool start_ctest(struct suite *suite, struct error *err)
{
    g_autoptr(GError) problem = nullptr;

    suite->log = g_build_filename(suite->listing.folder, "ctest.log", nullptr);

    int log = open(suite->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    g_spawn_async_with_fds(suite->listing.folder, suite->listing.command, suite->environment,
                           G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, end_with_parent,
                           nullptr, &suite->ctest, -1, log, log, &problem);
    close(log);
    return !problem || error_set(err, "cannot run ctest: %s", problem->message);
}

/* A project may have chosen the device of its tests, which stands unless the user chooses. */
static char **ctest_environment(const struct launch_options *launch, struct error *err)
{
    g_auto(GStrv) own = g_get_environ();
    struct subject *subject = subject_new(launch, (char *[]){nullptr}, own, err);
    char **environment = subject ? g_steal_pointer(&subject->environment) : nullptr;

    g_clear_pointer(&subject, subject_free);
    if (environment && g_strcmp0(g_environ_getenv(environment, "FAULT_DEVICE"), "auto") == 0)
        environment = g_environ_unsetenv(environment, "FAULT_DEVICE");
    return environment;
}

struct suite *suite_of_ctest(const struct launch_options *launch, const char *build,
                             const char *pattern, const char *config, struct error *err)
{
    g_autofree char *libraries = launch_library_folder();
    g_autofree char *hook =
        g_build_filename(libraries, "cmake/gpufault/gpufaultCTest.cmake", nullptr);
    struct suite *suite = suite_of_one(nullptr);

    suite->build = g_canonicalize_filename(build, nullptr);
    suite->launch = launch;
    suite->listener = -1;
    if ((suite->environment = ctest_environment(launch, err)) &&
        listing_make(&suite->listing,
                     &(struct listing_options){build, pattern, config, hook, suite->environment},
                     err) &&
        (suite->listener = offer_listen(err)) >= 0 && start_ctest(suite, err)) {
        suite->waiting = json_copy(suite->listing.tests);
        return suite;
    }
    suite_free(suite);
    return nullptr;
}

static bool await_offer(struct suite *suite)
{
    while (suite->ctest) {
        if (poll(&(struct pollfd){suite->listener, POLLIN, 0}, 1, LOOK_INTERVAL_MS) > 0 &&
            offer_take(suite->listener, &suite->offer))
            return true;
        if (waitpid(suite->ctest, nullptr, WNOHANG) != 0)
            suite->ctest = 0;
    }
    return false;
}

/* The value of one of the launcher's flags, such as "--as-test=". For "--", the command. */
static char **launcher_word(char **words, const char *flag)
{
    for (; *words; words++)
        if (g_str_equal(*words, "--") ||
            (!g_str_equal(flag, "--") && g_str_has_prefix(*words, flag)))
            break;
    return words;
}

static const char *launcher_flag(char **words, const char *flag)
{
    const char *word = *launcher_word(words, flag);

    return word && g_str_has_prefix(word, flag) ? word + strlen(flag) : nullptr;
}

static struct subject *subject_of(const struct suite *suite, const char *name, json_t *test,
                                  struct error *err)
{
    const struct offer *offer = &suite->offer;
    const char *device = launcher_flag(offer->words, "--device=");
    g_auto(GStrv) base = g_strdupv(offer->environment);

    if (device)
        base = g_environ_setenv(base, "FAULT_DEVICE", device, true);

    struct subject *subject =
        subject_new(suite->launch, launcher_word(offer->words, "--") + 1, base, err);

    if (!subject)
        return nullptr;
    subject->test = g_strdup(name);
    subject->suite = g_strdup(suite->build);
    subject->config = *suite->listing.config ? g_strdup(suite->listing.config) : nullptr;
    subject->directory = g_strdup(offer->directory);
    subject->criteria = criteria_new(test);
    subject->runs_alone = json_is_true(test_property(test, "RUN_SERIAL")) ||
                          test_property(test, "RESOURCE_LOCK") ||
                          test_property(test, "RESOURCE_GROUPS");
    return subject;
}

/* Answers at once, or makes the offered test the subject. */
static bool consider_offer(struct suite *suite, struct error *err)
{
    struct offer *offer = &suite->offer;
    const char *name = launcher_flag(offer->words, "--as-test=");
    json_t *test = name ? json_object_get(suite->listing.tests, name) : nullptr;
    bool is_fixture =
        test_property(test, "FIXTURES_SETUP") || test_property(test, "FIXTURES_CLEANUP");

    if (test)
        json_object_del(suite->waiting, name);
    if (is_fixture && suite->fixture != offer->pid) {
        suite->fixture = offer->pid;
        offer_answer(offer, true);
    } else if (!test || g_environ_getenv(offer->environment, "FAULT_SPEC") ||
               g_environ_getenv(offer->environment, "FAULT_SPEC_FILE")) {
        offer_answer(offer, false);
    } else {
        return (suite->subject = subject_of(suite, name, test, err)) != nullptr;
    }
    return true;
}

static void release_subject(struct suite *suite)
{
    g_clear_pointer(&suite->subject, subject_free);
    if (suite->offer.words)
        offer_answer(&suite->offer, false);
}

bool suite_next(struct suite *suite, const struct subject **subject, struct error *err)
{
    if (suite->has_started)
        release_subject(suite);
    suite->has_started = true;
    while (!suite->subject && await_offer(suite))
        if (!consider_offer(suite, err))
            return false;
    if (suite->subject && suite->build) {
        size_t tests = json_object_size(suite->listing.tests);

        progress_begin_test(tests - json_object_size(suite->waiting), tests);
    }
    *subject = suite->subject;
    return true;
}

int64_t suite_share(const struct suite *suite, int64_t deadline_us)
{
    int64_t now_us = g_get_monotonic_time();

    return deadline_us
               ? now_us + (deadline_us - now_us) / (int64_t)(1 + json_object_size(suite->waiting))
               : 0;
}

void suite_report(const struct suite *suite, struct sweep *sweep)
{
    g_autofree char *log = nullptr;
    size_t size = 0;

    if (json_object_size(suite->waiting) == 0 ||
        !g_file_get_contents(suite->log, &log, &size, nullptr))
        return;
    sweep_add_gap(sweep, GAP_CLEAN_RUN_FAILED,
                  "CTest did not start %zu of the tests, such as %s; it ended with: %s",
                  json_object_size(suite->waiting),
                  json_object_iter_key(json_object_iter(suite->waiting)),
                  g_strstrip(log + size - MIN(size, SHOWN_LOG_BYTES)));
}

void suite_free(struct suite *suite)
{
    release_subject(suite);
    /* The tests that are left are passed by, so that the fixtures are still cleaned up. */
    while (await_offer(suite)) {
        const char *name = launcher_flag(suite->offer.words, "--as-test=");

        offer_answer(
            &suite->offer,
            name && test_property(json_object_get(suite->listing.tests, name), "FIXTURES_CLEANUP"));
    }
    if (suite->build) {
        close(suite->listener);
        listing_clear(&suite->listing);
    }
    json_decref(suite->waiting);
    g_strfreev(suite->environment);
    g_free(suite->log);
    g_free(suite->build);
    g_free(suite);
}
