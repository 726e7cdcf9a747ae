/* Facts about what a Python script does in an `except` block after a fault. */
#pragma once

#include "recording.h"

#include <sys/stat.h>

/* For each call after a fault, before it is made and, if it fails, after. */
void handlers_note_call(struct site_record *site);
void handlers_note_failure(struct site_record *site);

/* A file is about to be opened for writing. */
void handlers_note_file(const struct stat *status);
