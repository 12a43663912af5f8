/* The steps of reading a model, in the order in which they run. */
#ifndef WEFT_STAGES_COSMO_READER_H
#define WEFT_STAGES_COSMO_READER_H

#include "stages/cosmo/model.h"

typedef struct {
    cosmo_model *model;
    weft_case *lowered;
    const weft_case_options *options;
    weft_json root;
    weft_error *err;
} cosmo_reader;

/* Each key on its own: its type, its range and its default. */
weft_status weft_cosmo_read_keys(cosmo_reader *reader);
/* What is asked for, and that the keys it needs are there. */
weft_status weft_cosmo_read_outputs(cosmo_reader *reader);
/* How the keys fit together, as far as the outputs depend on them. */
weft_status weft_cosmo_check_keys(cosmo_reader *reader);
/* The power spectrum and the initial density. */
weft_status weft_cosmo_read_files(cosmo_reader *reader);

bool weft_cosmo_has_key(const cosmo_reader *reader, const char *key);
/* A message about a key says so if the value came from --set. */
weft_json weft_cosmo_key(const cosmo_reader *reader, const char *key);

#define weft_cosmo_refuse(reader, key, ...) \
    weft_fail_at((reader)->err, (const weft_json[]){weft_cosmo_key((reader), (key))}, __VA_ARGS__)

#endif
