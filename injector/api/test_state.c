#include "api/test_state.h"

#include "base/process.h"
#include "device/last_error.h"
#include "effects/absence.h"
#include "effects/context_loss.h"
#include "effects/nccl_async.h"
#include "intercept/modules.h"
#include "lifetime/configuration.h"
#include "lifetime/lifetime.h"
#include "rules/history.h"

#include <stdio.h>
#include <stdlib.h>

static pthread_key_t text_key;

static void start(void)
{
    lifetime_start();
    pthread_key_create(&text_key, free);
    modules_scan();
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
    firing_await_all();
    history_clear();
    absence_undo();
    context_loss_undo();
    nccl_async_undo();
    last_error_reset();
}

char *test_state_text(void)
{
    test_state_begin();

    char *text = pthread_getspecific(text_key);

    if (!text)
        pthread_setspecific(text_key, text = process_allocate(TEST_TEXT_BYTES));
    return text;
}

bool test_state_fail(const struct error *err)
{
    snprintf(test_state_text(), TEST_TEXT_BYTES, "%s", err->message);
    return false;
}
