// The program behind the recordings in this folder. It uses no library, so that its stacks need no other binary.
#define NOINLINE __attribute__((noinline))

static volatile unsigned long sink;

static long call_kernel(long number, long first, long second) {
    long result;
    register long fourth __asm__("r10") = 0;
    __asm__ volatile("syscall" : "=a"(result) : "a"(number), "D"(first), "S"(second), "d"(0), "r"(fourth) : "rcx", "r11", "memory");
    return result;
}

static inline unsigned long mix(unsigned long hash, unsigned long value) {
    for (int round = 0; round < 100; round++)
        hash = (hash ^ value) * 0x100000001b3 + (hash >> 29);
    return hash;
}

NOINLINE static void price(long items) {
    for (long item = 0; item < items; item++)
        sink = mix(sink, item);
}

NOINLINE static void descend(int depth, long items) {
    if (depth > 0)
        descend(depth - 1, items);
    else
        price(items);
    sink++;
}

NOINLINE static void wait_for_stock(void) {
    long pause[2] = {0, 100000000};
    call_kernel(35, (long)pause, 0); // nanosleep
    sink++;
}

NOINLINE static void child(long items) {
    price(items);
    sink++;
}

NOINLINE static void run(void) {
    if (call_kernel(57, 0, 0) == 0) { // fork
        child(200000);
    } else {
        call_kernel(61, -1, 0); // wait4
        descend(150, 400000);
        wait_for_stock();
    }
    sink++;
}

void _start(void) {
    run();
    call_kernel(60, 0, 0); // exit
}
