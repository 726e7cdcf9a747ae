/* What identifies a finding from one build to the next: names and source text, and no address,
 * line number or folder. It is a JSON object of strings, as the accepted-findings file stores it.
 */
#pragma once

#include "model/model.h"

#include <jansson.h>

/* A NULL `finding` stands for the trial's not being judged. */
json_t *fingerprint_of(const struct trial *trial, const struct finding *finding);

/* Free the results of these with g_free(). */

/* What a key can leave out: all that needs debug information and source files, and the judge's
 * choice of kind and cause. */
enum { KEY_SOURCE = 1, KEY_KIND = 2 };

/* Equal for equal fingerprints, whatever their spacing and trailing comments. */
char *fingerprint_key(const json_t *fingerprint, unsigned left_out);

/* " in solver_open from main, solver.c: cudaFree(grid);" */
char *fingerprint_place(const struct trial *trial);

/* A hash of the finding's key. */
char *fingerprint_digest(const struct trial *trial, const struct finding *finding);

/* Tells apart, within one build, the places that have one fingerprint. */
char *fingerprint_instance(const struct trial *trial, const struct finding *finding);
