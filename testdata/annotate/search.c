/* Nested loops, early exits, inlined code, recursion and a call into a library. */
#include <stdio.h>
#include <stdlib.h>

unsigned checksum(const unsigned char *bytes, int length);

#define SIZE 4096
static unsigned char text[SIZE];

static inline unsigned char fold(unsigned char c)
{
    return c >= 'a' ? c - 32 : c;
}

__attribute__((noipa)) int count_matches(const unsigned char *word, int length, int limit)
{
    int found = 0;
    if (length == 0)
        return -1;
    for (int start = 0; start + length <= SIZE; start++) {
        int i;
        for (i = 0; i < length; i++) {
            if (fold(text[start + i]) != word[i])
                break;
        }
        if (i < length)
            continue;
        found += checksum(text + start, 24) & 1;
        if (found == limit)
            return found;
    }
    return found;
}

__attribute__((noipa)) unsigned halve(int low, int high)
{
    if (high - low <= 32)
        return checksum(text + low, high - low);
    int middle = (low + high) / 2;
    unsigned left = halve(low, middle);
    unsigned right = halve(middle, high);
    return left * 31 ^ right;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 1;
    unsigned total = 0, seed = 1;
    for (int i = 0; i < SIZE; i++) {
        seed = seed * 1103515245 + 12345;
        text[i] = "abAB"[seed >> 16 & 3];
    }
    for (int round = 0; round < rounds; round++) {
        total += count_matches((const unsigned char *)"ABBA", 4, SIZE);
        total += halve(0, SIZE - 32);
    }
    printf("%u\n", total);
    return 0;
}
