/* Quantities as people read them. The text lives in the result, so a call can stand in printf's arguments. */
#ifndef WEFT_CLI_UNITS_H
#define WEFT_CLI_UNITS_H

typedef struct {
    char text[32];
} weft_cli_quantity;

weft_cli_quantity weft_cli_bytes(double bytes);      /* "1.5 GiB" */
weft_cli_quantity weft_cli_amount(double amount);    /* "512 M", "12 " */
weft_cli_quantity weft_cli_duration(double seconds); /* "0.31 s", "2 min 05 s" */

#endif
