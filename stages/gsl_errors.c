#include "stages/gsl_errors.h"

#include <gsl/gsl_errno.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gsl_error_handler_t *hosts_handler;

void weft_gsl_suspend_handler(void)
{
    pthread_mutex_lock(&lock);
    hosts_handler = gsl_set_error_handler_off();
}

void weft_gsl_restore_handler(void)
{
    gsl_set_error_handler(hosts_handler);
    pthread_mutex_unlock(&lock);
}
