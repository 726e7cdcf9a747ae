#include "api/test_state.h"

#include "configuration.h"
#include "fault/context_loss.h"
#include "fault/history.h"
#include "fault/last_error.h"
#include "fault/nccl_async.h"
#include "lifetime.h"
#include "process.h"

#include <stdio.h>
#include <stdlib.h>

static pthread_key_t text_key;

static void start(void)
{
    lifetime_start();
    pthread_key_create(&text_key, free);
    configuration_scan();
    history_clear();
    configuration_ask(WATCH_ALL | WATCH_RESOURCES);
}

void test_state_begin(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start);
}

void test_state_clear_faults(void)
{
    rules_await_faults();
    history_clear();
    context_loss_undo();
    nccl_async_undo();
    last_error_reset();
}

char *test_state_text(void)
{
    test_state_begin();

    char *text = pthread_getspecific(text_key);

    if (!text && (!(text = calloc(1, TEST_TEXT_BYTES)) || pthread_setspecific(text_key, text) != 0))
        process_fail(&(struct error){"out of memory"});
    return text;
}

bool test_state_fail(const struct error *err)
{
    snprintf(test_state_text(), TEST_TEXT_BYTES, "%s", err->message);
    return false;
}
