/* H in ABACUS's sparse text format. */
#ifndef WEFT_INTEGRALS_CSR_H
#define WEFT_INTEGRALS_CSR_H

#include "stages/case.h"

/* Stages data-HR-sparse_SPIN0.csr from blocks/H, of which it holds one step at a time. */
weft_status weft_integrals_write_csr(const weft_case *lowered, const char *result_path, weft_output *output,
                                     weft_error *err);

#endif
