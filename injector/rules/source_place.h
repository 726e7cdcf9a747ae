/* The source lines of native code, for the filter at=. They come from the debug information in the
 * module itself, read with libdw, which is loaded only when a rule needs it. */
#pragma once

struct site;

/* Looks up the lines of the site's frames. It may load a library, so no lock may be held. */
void source_place_prepare(const struct site *site);

/* Whether a prepared site has a frame, inlined or not, at that line; at any if `line` is 0. `file`
 * is a glob for the path, or for what follows a '/' in it. */
bool source_place_matches(const struct site *site, const char *file, unsigned line);
