#include "pipeline/forks.h"

static pthread_mutex_t watched_lock = PTHREAD_MUTEX_INITIALIZER;
static brim_pipeline *watched;

static void lock_watched(void)
{
    pthread_mutex_lock(&watched_lock);
}

static void unlock_watched(void)
{
    pthread_mutex_unlock(&watched_lock);
}

static void renew_in_child(void)
{
    for (brim_pipeline *p = watched; p; p = p->next_watched) {
        if (p->callers > 0)
            failure_keep(&p->failure, BRIM_ERROR_CANCELLED,
                         "the process was forked while another thread was using this pipeline");
        p->callers = 0;
        pthread_mutex_init(&p->lock, NULL);
        pthread_cond_init(&p->changed, NULL);
    }
    unlock_watched();
}

static void install_handlers(void)
{
    pthread_atfork(lock_watched, unlock_watched, renew_in_child);
}

void forks_watch(brim_pipeline *pipeline)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, install_handlers);
    lock_watched();
    pipeline->next_watched = watched;
    watched = pipeline;
    unlock_watched();
}

void forks_forget(brim_pipeline *pipeline)
{
    brim_pipeline **link = &watched;

    lock_watched();
    while (*link != pipeline)
        link = &(*link)->next_watched;
    *link = pipeline->next_watched;
    unlock_watched();
}
