/* The judge's rules. judge.c has their order and their ids, and docs/rules.md an example of each.
 * A rule returns whether it applied. */
#pragma once

#include "judge/evidence.h"

typedef bool rule_function(struct evidence *evidence);

/* crash_rules.c */
rule_function rule_sanitizer_error, rule_crash, rule_terminate, rule_endless_wait, rule_out_of_time;

/* exit_rules.c */
rule_function rule_not_ready, rule_unread_status, rule_killed, rule_failed, rule_skipped,
    rule_failed_test, rule_check_command, rule_went_on, rule_lost_work, rule_changed_result,
    rule_gave_up, rule_finished;

/* error_rules.c */
rule_function rule_bad_handle, rule_stale_error, rule_wrong_text;

/* damage_rules.c */
rule_function rule_kernel_crash, rule_dead_retry, rule_lasting_damage, rule_never_exit;

/* script_rules.c */
rule_function rule_retry_in_except, rule_spoiled_file;

/* resource_rules.c */
rule_function rule_left_open, rule_popped_twice, rule_leak, rule_host_leak;

/* Whether `process` worked on a device that the clean run does not use at that site. */
bool uses_unusual_device(const struct evidence *evidence, const struct recording *process);

/* Says what each rank was doing at the end. */
void judge_ranks(struct evidence *evidence);

/* The thread of `process` that is most to do with a hang, or NULL if none is left. */
const struct thread_record *waiting_thread(const struct evidence *evidence,
                                           const struct recording *process);

/* The innermost function that is in both sites' stacks, and its callers. */
GPtrArray *place_in_common(const struct evidence *evidence, const struct recording *process,
                           const struct site_record *one, const struct site_record *other);

/* Whether the function that made both `acquiring`'s and the faulted call has returned since, and
 * is not main(). Sets `*name`, to NULL if the function has none. */
bool handed_back(const struct evidence *evidence, const struct fired *fault,
                 const struct site_record *acquiring, const char **name);

/* What the rules say with. */

/* Returns true. */
bool decide(struct evidence *evidence, enum verdict verdict, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Adds a finding. It is a note instead if there is an `excuse`, which ends its message, or if it
 * follows from a status that somebody else's code dropped. */
struct finding *accuse(struct evidence *evidence, const char *excuse, enum finding_kind kind,
                       const char *format, ...) G_GNUC_PRINTF(4, 5);

/* An excuse if the code at `place` is somebody else's, and otherwise NULL. It is interned. */
const char *excuse_if_foreign(const GPtrArray *place);

/* Gives `finding` the stack of a site of `process`, unless `site` is NULL. */
void point_at(const struct evidence *evidence, struct finding *finding,
              const struct recording *process, const struct site_record *site, const char *message,
              bool is_cause);

/* Says which fault `finding` is about, if the trial is not named after it. */
void point_at_fault(const struct evidence *evidence, struct finding *finding,
                    const struct fired *fault);

/* Whether `frame` is in the C++ runtime's shared library. */
bool is_in_cxx_runtime(const struct recording *process, const struct recorded_frame *frame);
