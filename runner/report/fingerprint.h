/* What identifies a finding from one build to the next: names and source text, and no address,
 * line number or folder. It is a JSON object of strings, as the accepted-findings file stores it.
 */
#pragma once

#include "model/model.h"

#include <jansson.h>

json_t *fingerprint_of(const struct trial *trial, const struct finding *finding);

/* Free the results of these with g_free(). */

/* Equal for equal fingerprints, whatever their spacing and trailing comments. The loose key leaves
 * out what needs debug information and source files. */
char *fingerprint_key(const json_t *fingerprint, bool loose);

/* A hash of the finding's key. */
char *fingerprint_digest(const struct trial *trial, const struct finding *finding);

/* Tells apart, within one build, the places that have one fingerprint. */
char *fingerprint_instance(const struct trial *trial, const struct finding *finding);
