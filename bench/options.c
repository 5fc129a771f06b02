#include "options.h"

#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: brimstone-bench [OPTION]... [CASE]...\n"
    "Times Brimstone beside its peers and a plain copy. A wrong result fails the run.\n"
    "A CASE is a problem string such as \"r2c 1024x4096 b2\", or \"sscal N\", \"csscal N\" or \"cscal N\".\n"
    "\n"
    "  --device NAME      cpu, cuda or cuda:N\n"
    "  --cases FILE       one case a line, up to the first tab\n"
    "  --random COUNT     add that many random shapes\n"
    "  --seed NUMBER      which random shapes\n"
    "  --double           run every case in double precision\n"
    "  --threads COUNT    CPU threads, for both sides\n"
    "  --avx2             hold both sides to AVX2\n"
    "  --peers NAMES      some of mkl,fftw,ducc,openblas,cufft,cublas, or none\n"
    "  --against LIBRARY  one more peer: another build's libbrimstone.so\n"
    "  --offset BYTES     start the arrays this far past a cache line; malloc gives 16\n"
    "  --milliseconds MS  time spent on the samples of each case\n"
    "  --speed            add two columns: the peer's time over ours, and which peer that was\n"
    "  --plan-only        print only each case's planning time\n";

static int positive_number(const char *name, const char *text)
{
    char *rest;
    const long number = strtol(text, &rest, 10);
    if (*rest || number < 1 || number > INT_MAX)
        errx(EXIT_FAILURE, "--%s: expected a positive number, found \"%s\"", name, text);
    return (int)number;
}

options options_parse(int argc, char **argv)
{
    static const struct option known[] = {
        {"device", required_argument, NULL, 'd'},
        {"cases", required_argument, NULL, 'c'},
        {"random", required_argument, NULL, 'r'},
        {"seed", required_argument, NULL, 's'},
        {"threads", required_argument, NULL, 't'},
        {"milliseconds", required_argument, NULL, 'm'},
        {"peers", required_argument, NULL, 'p'},
        {"against", required_argument, NULL, 'a'},
        {"offset", required_argument, NULL, 'o'},
        {"double", no_argument, NULL, 'D'},
        {"avx2", no_argument, NULL, 'A'},
        {"speed", no_argument, NULL, 'S'},
        {"plan-only", no_argument, NULL, 'P'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    options o = {0};
    int index = 0;
    for (int key; (key = getopt_long(argc, argv, "", known, &index)) != -1;) {
        switch (key) {
        case 'd':
            o.device = optarg;
            break;
        case 'c':
            o.case_file = optarg;
            break;
        case 'p':
            o.peers = optarg;
            break;
        case 'a':
            o.other_build = optarg;
            break;
        case 'o':
            o.offset = positive_number(known[index].name, optarg);
            break;
        case 'r':
            o.random_cases = positive_number(known[index].name, optarg);
            break;
        case 's':
            o.seed = positive_number(known[index].name, optarg);
            break;
        case 't':
            o.threads = positive_number(known[index].name, optarg);
            break;
        case 'm':
            o.milliseconds = positive_number(known[index].name, optarg);
            break;
        case 'D':
            o.in_double = true;
            break;
        case 'A':
            o.avx2 = true;
            break;
        case 'S':
            o.with_speed = true;
            break;
        case 'P':
            o.plan_only = true;
            break;
        case 'h':
            printf("%s", usage);
            exit(EXIT_SUCCESS);
        default:
            exit(EXIT_FAILURE); /* getopt has said why */
        }
    }
    o.cases = argv + optind;
    o.case_count = argc - optind;
    return o;
}
