/* What this process was asked for, and who it is among the processes of a run. */
#pragma once

#include "settings.h"
#include "tally.h"

/* Constant after process_start(). Its texts are copies. */
extern struct settings process_settings;

/* NULL unless the process runs under `gpufault run`. */
extern struct tally *process_tally;

/* Reads the environment, and stops the process if it is wrong. */
void process_start(void);

/* Says why, and ends the process with status 125. */
[[noreturn]] void process_fail(const struct error *err);

/* calloc() of one object, which stops the process if memory has run out. */
void *process_allocate(size_t size);

/* Chooses a seed unless one was given. Before main, while no other thread can be reading the
 * environment, it also hands the seed on to child processes. */
void process_choose_seed(bool is_before_main);

/* Gives the process its name. Called once, and again in a forked child. */
void process_take_name(void);

/* The same in every run of a command, and different for each of its processes and ranks. */
const char *process_name(void);

/* Seeds this process's random draws. */
uint64_t process_stream(void);

void process_before_fork(void);
void process_after_fork_in_child(void);
