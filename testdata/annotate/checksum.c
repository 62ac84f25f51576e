/* Built as a shared library. */
unsigned checksum(const unsigned char *bytes, int length)
{
    unsigned sum = 0;
    for (int i = 0; i < length; i++)
        sum = sum * 33 + bytes[i];
    return sum;
}
