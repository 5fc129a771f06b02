#include "cpu/run/threads.h"

#include "core/integers.h"
#include "core/memory.h"
#include "cpu/isa/pause.h"
#include "cpu/run/limits.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <time.h>

enum {
    /* How long an idle worker spins: longer catches more of the next jobs, and burns more of a processor. */
    SPIN_NANOSECONDS = 200000,
    /* Spins between offers of the processor to another thread, each of which delays the answer to a job. */
    SPINS_PER_YIELD = 256,
    /* A call this long repays waking a sleeper, which costs the caller a system call. */
    WAKE_CYCLES = 1000000,
    /* Work claimed at once: more spares atomic operations, less evens out the finish. */
    CLAIM_CYCLES = 20000,
};

/* Added to the count of workers inside a job while more may enter. */
enum { ADMITTING = 1 << 16 };

/* A thread does its own share first, so that a repeated job finds its data in the same cache, and then helps others. */
typedef struct worker_slot {
    alignas(2 * HOST_ALIGNMENT) atomic_int_fast64_t next;
    int64_t end;
    atomic_bool invited;
    atomic_bool asleep;
    sem_t wake_up;
} worker_slot;

static struct {
    alignas(2 * HOST_ALIGNMENT) atomic_bool taken; /* by a caller, who then owns the plain fields */
    int workers;
    int64_t last_finish;
    double streak_cycles;

    alignas(2 * HOST_ALIGNMENT) atomic_int admitted;
    thread_job job;
    int64_t claim;
    fenv_t environment;

    worker_slot slots[MAX_THREADS];
} pool;

int64_t nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* True on the spins that yield. */
static bool relax(unsigned spins)
{
    spin_pause();
    if (spins % SPINS_PER_YIELD != 0)
        return false;
    sched_yield();
    return true;
}

/* Returns how many items it did. */
static int64_t do_shares(int thread)
{
    const thread_job job = pool.job;
    const int64_t claim = pool.claim;
    int64_t done = 0;

    for (int i = 0; i < job.threads; i++) {
        worker_slot *share = &pool.slots[(thread + i) % job.threads];

        while (atomic_load_explicit(&share->next, memory_order_relaxed) < share->end) {
            const int64_t first = atomic_fetch_add_explicit(&share->next, claim, memory_order_relaxed);
            const int64_t end = min64(first + claim, share->end);

            if (first < end)
                job.work(job.context, thread, first, end);
            done += max64(0, end - first);
        }
    }
    return done;
}

/* Whoever clears `asleep` decides whether `wake_up` is posted, so it is posted once for each wait. */
static void sleep_in(worker_slot *own)
{
    atomic_store(&own->asleep, true);
    if (atomic_load(&own->invited) && atomic_exchange(&own->asleep, false))
        return;
    while (sem_wait(&own->wake_up) != 0)
        continue;
}

/* True if it slept. */
static bool await_invitation(worker_slot *own)
{
    int64_t deadline = 0;
    bool slept = false;

    for (unsigned spins = 1; !atomic_load_explicit(&own->invited, memory_order_relaxed); spins++) {
        if (!relax(spins))
            continue;
        if (deadline == 0) {
            deadline = nanoseconds() + SPIN_NANOSECONDS;
        } else if (nanoseconds() > deadline) {
            sleep_in(own);
            slept = true;
            deadline = 0;
        }
    }
    atomic_store(&own->invited, false);
    return slept;
}

/* Short calls on each other's heels count as one, since more are likely to follow. */
static bool worth_waking(int worker)
{
    return pool.streak_cycles > (double)WAKE_CYCLES * worker;
}

/* Each costs a system call, so the caller wakes one worker of its job, and each that is woken wakes two more. */
static void wake_one(void)
{
    for (int i = 1; i < pool.job.threads && worth_waking(i); i++) {
        worker_slot *other = &pool.slots[i];

        if (atomic_load(&other->asleep) && atomic_exchange(&other->asleep, false)) {
            sem_post(&other->wake_up);
            return;
        }
    }
}

static bool enter_job(void)
{
    int admitted = ADMITTING;

    while (admitted >= ADMITTING)
        if (atomic_compare_exchange_weak(&pool.admitted, &admitted, admitted + 1))
            return true;
    return false;
}

static void *worker_main(void *argument)
{
    worker_slot *own = argument;
    const int thread = (int)(own - pool.slots);

    for (;;) {
        const bool slept = await_invitation(own);

        if (!enter_job())
            continue;
        for (int i = 0; slept && i < 2; i++)
            wake_one();
        if (thread < pool.job.threads) { /* a late worker may find a later, smaller job */
            fesetenv(&pool.environment);
            do_shares(thread);
        }
        atomic_fetch_sub(&pool.admitted, 1);
    }
    return NULL;
}

static void forget_workers(void)
{
    pool.workers = 0;
    atomic_store(&pool.admitted, 0);
    atomic_store(&pool.taken, false);
}

/* At load, since a fork could fall in the middle of doing this on first use. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_workers);
}

/* Workers block every signal, which leaves them to the program's own threads. They may run wherever the process may,
 * even if the caller is pinned. */
static void start_workers(int count)
{
    sigset_t all;
    sigset_t callers;
    affinity_mask mask;
    const bool has_mask = process_affinity(mask);

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    for (; pool.workers < count; pool.workers++) {
        worker_slot *own = &pool.slots[pool.workers + 1];
        pthread_t worker;

        atomic_store(&own->asleep, false);
        sem_init(&own->wake_up, 0, 0);
        if (pthread_create(&worker, NULL, worker_main, own) != 0)
            break;
        if (has_mask)
            pthread_setaffinity_np(worker, sizeof mask, mask);
        pthread_detach(worker);
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

static void open_job(const thread_job *job)
{
    const int64_t share = divide_up(job->items, job->threads);

    pool.job = *job;
    pool.claim = min64(share, 1 + (int64_t)((double)job->items * CLAIM_CYCLES / job->cycles));
    fegetenv(&pool.environment);
    for (int i = 0; i < job->threads; i++) {
        atomic_store_explicit(&pool.slots[i].next, job->items * i / job->threads, memory_order_relaxed);
        pool.slots[i].end = job->items * (i + 1) / job->threads;
    }
    atomic_store_explicit(&pool.admitted, ADMITTING, memory_order_release);
}

static void invite_workers(const thread_job *job)
{
    for (int i = 1; i < job->threads && i <= pool.workers; i++)
        atomic_store(&pool.slots[i].invited, true);
}

static bool share_job(const thread_job *job)
{
    open_job(job);
    invite_workers(job);
    wake_one();

    const bool helped = do_shares(0) < job->items;

    atomic_fetch_sub(&pool.admitted, ADMITTING);
    for (unsigned spins = 1; atomic_load(&pool.admitted) != 0; spins++)
        relax(spins);
    return helped;
}

bool threads_run(const thread_job *job)
{
    bool helped = false;

    if (job->threads < 2 || atomic_exchange_explicit(&pool.taken, true, memory_order_acquire)) {
        job->work(job->context, 0, 0, job->items);
        return false;
    }
    if (pool.workers < job->threads - 1)
        start_workers(job->threads - 1);
    pool.streak_cycles =
        job->call_cycles + (nanoseconds() - pool.last_finish < SPIN_NANOSECONDS / 4 ? pool.streak_cycles : 0);
    if (worth_waking(1) || !atomic_load(&pool.slots[1].asleep))
        helped = share_job(job);
    else
        job->work(job->context, 0, 0, job->items);
    pool.last_finish = nanoseconds();
    atomic_store_explicit(&pool.taken, false, memory_order_release);
    return helped;
}
