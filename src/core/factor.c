#include "core/factor.h"

#include "core/integers.h"

prime_factors factorize(int64_t n)
{
    prime_factors factors = {0};

    for (int64_t p = 2; p * p <= n; p += p == 2 ? 1 : 2)
        for (; n % p == 0; n /= p)
            factors.prime[factors.count++] = p;
    if (n > 1)
        factors.prime[factors.count++] = n;
    return factors;
}

int64_t largest_prime_factor(int64_t n)
{
    const prime_factors factors = factorize(n);

    return factors.count ? factors.prime[factors.count - 1] : 1;
}

/* The least of `best` and the numbers from `n` up that are `product` times twos and odd primes from `first` on. */
static int64_t least_multiple(int64_t n, int64_t product, int first, int largest_prime, int64_t best)
{
    static const int odd_primes[] = {3, 5, 7, 11, 13};
    int64_t doubled = product;

    while (doubled < n)
        doubled *= 2;
    best = min64(best, doubled);
    for (int i = first; i < COUNT_OF(odd_primes) && odd_primes[i] <= largest_prime; i++)
        if (product * odd_primes[i] < best)
            best = least_multiple(n, product * odd_primes[i], i, largest_prime, best);
    return best;
}

int64_t next_smooth(int64_t n, int largest_prime)
{
    return least_multiple(n, 1, 0, largest_prime, INT64_MAX);
}

int64_t power_mod(int64_t base, int64_t exponent, int64_t n)
{
    int64_t result = 1;

    for (; exponent > 0; exponent /= 2, base = multiply_mod(base, base, n))
        if (exponent % 2)
            result = multiply_mod(result, base, n);
    return result;
}

int64_t primitive_root(int64_t prime)
{
    const prime_factors order = factorize(prime - 1);

    for (int64_t root = 1;; root++) {
        bool generates = true;

        for (int i = 0; i < order.count && generates; i++)
            generates = power_mod(root, (prime - 1) / order.prime[i], prime) != 1;
        if (generates)
            return root;
    }
}
