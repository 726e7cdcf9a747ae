/* Finds the GPU libraries in a module, however they are linked, and their entry points. */
#pragma once

#include "contents.h"
#include "image.h"

/* `path` is opened only if the image has no file yet and may hold a static library. Release the
 * result with survey_free(). */
void survey_module(struct survey *survey, struct image *image, const char *path);
void survey_free(struct survey *survey);
