/* Writes WORK_MARK and FAULT_MARK, but only to a stream that the command itself is reading. */
#pragma once

/* Learns which streams those are. */
void marks_start(void);

void marks_write(const char *mark);
