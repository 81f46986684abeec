/* Functions as slides have them. Try: pleat --dialect c examples/c/functions.c -e ':opt count_primes' */

unsigned gcd(unsigned a, unsigned b)
{
    while (b != 0) {
        unsigned t = a % b;
        a = b;
        b = t;
    }
    return a;
}

int binary_search(const int *a, int n, int key)
{
    int low = 0, high = n - 1;
    while (low <= high) {
        int mid = low + (high - low) / 2;
        if (a[mid] < key)
            low = mid + 1;
        else if (a[mid] > key)
            high = mid - 1;
        else
            return mid;
    }
    return -1;  // not found
}

/* Sorts by insertion first. */
int median(int a[], size_t n)
{
    for (size_t i = 1; i < n; ++i) {
        int key = a[i], j;
        for (j = i; j > 0 && a[j - 1] > key; j--)
            a[j] = a[j - 1];
        a[j] = key;
    }
    return a[n / 2];
}

int count_primes(int n)
{
    char is_crossed[128] = {0};
    int count = 0;
    for (int i = 2; i < n; i++) {
        if (is_crossed[i]) continue;
        count++;
        for (int j = i * i; j < n; j += i) is_crossed[j] = 1;
    }
    return count;
}

static uint32_t crc32(const int *bytes, int length)
{
    uint32_t crc = 0xFFFFFFFF;
    int i = 0;
    while (length--) {
        crc ^= bytes[i++];
        int bit = 8;
        do {
            crc = (crc >> 1) ^ (0xEDB88320 & -(crc & 1));
        } while (--bit);
    }
    return ~crc;
}

long collatz(long n)
{
    long steps = 0;
again:
    if (n == 1) goto done;
    n = n % 2 ? 3 * n + 1 : n / 2;
    steps++;
    goto again;
done:
    return steps;
}

/* The sum is an int, so nothing overflows, and the conversion back wraps. */
int wraps(signed char c)
{
    signed char next = c + 1;
    return next < c;
}
