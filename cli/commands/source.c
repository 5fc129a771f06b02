#include "commands/source.h"

#include "base/report.h"
#include "recording/excerpt.h"
#include "recording/open.h"

#include <math.h>

#define LATEST_SAMPLE 0x1p62

static double given_or(double given, double otherwise)
{
    return isnan(given) ? otherwise : given;
}

/* Options win: --channel alone asks for one real channel, which has no centre. */
static bool takes_iq(const recording *r, const options *o)
{
    return o->iq || (r->tuning.source && r->channels == 2 && o->channel == ABSENT);
}

static void apply_tuning(recording *r, const options *o)
{
    const tuning *t = &r->tuning;
    char rate[64] = "", center[64] = "";

    if (!t->source || !(r->type.is_complex || takes_iq(r, o)))
        return;
    if (t->rate > 0 && isnan(o->rate))
        (void)snprintf(rate, sizeof rate, " at %.12g samples a second", r->rate = t->rate);
    if (t->center > 0 && isnan(o->center))
        (void)snprintf(center, sizeof center, " around %.12g Hz", r->center = t->center);
    if (*rate || *center || t->format || takes_iq(r, o) != o->iq)
        NOTE("by its %s, %s is %s%s%s", t->source, r->file.name, t->format ? t->format : "I/Q", rate, center);
}

static bool open_recording(recording *r, const options *o)
{
    if (!recording_open(r, o->operands[1], o->format))
        return false;
    apply_tuning(r, o);
    r->zero = given_or(o->zero, r->zero);
    r->scale = given_or(o->scale, r->scale);
    r->rate = given_or(o->rate, r->rate);
    r->center = given_or(o->center, r->center);
    if (r->center != 0 && r->rate == 0) {
        if (!isnan(o->center))
            return FAIL("--center needs --rate, since %s does not give its sample rate", r->file.name);
        if (r->rate_is_blank)
            return FAIL("%s has a centre frequency, and no number in core:sample_rate; give --rate", r->file.name);
        WARN("%s has a centre frequency and no sample rate, so without --rate frequencies are in cycles a sample",
             r->file.name);
        r->center = 0;
    }
    return !(input_is_at(&r->file, o->operands[2]) || are_one_file(o->operands[1], o->operands[2])) ||
           FAIL("%s is the recording itself; write to another file", o->operands[2]);
}

/* Without a rate, a time counts samples, as on the axis. */
static bool choose_excerpt(recording *r, const options *o)
{
    const double rate = r->rate > 0 ? r->rate : 1, start = given_or(o->from, 0) * rate, end = o->to * rate;

    if (end <= start)
        return FAIL("--to must be later than --from");
    if (r->rate == 0 && (start != floor(start) || end > floor(end)))
        return FAIL("%s does not give its sample rate, so --from and --to count samples; give --rate", r->file.name);
    return recording_take_excerpt(r, llround(fmin(start, LATEST_SAMPLE)),
                                  end < LATEST_SAMPLE ? llround(end) : INT64_MAX);
}

bool source_open(recording *r, signal_reader *source, const options *o)
{
    return open_recording(r, o) && signal_open(source, r, o->channel, takes_iq(r, o)) && choose_excerpt(r, o);
}
