// Preloaded into an x86-64 executable, this notes each function that runs, the first time that it does.
// It sets a breakpoint at each offset in $FUNCTIONS, and appends those that are hit to $TRACE.
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, BREAKPOINT = 0xcc };

static unsigned char *image, replaced[256 << 20];
static int trace;

static void hit(int number, siginfo_t *info, void *context) {
    greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    size_t offset = (unsigned char *)--*next - image;
    image[offset] = replaced[offset];
    write(trace, &offset, sizeof offset);
}

__attribute__((constructor)) static void start(void) {
    unsetenv("LD_PRELOAD");
    image = (unsigned char *)(getauxval(AT_PHDR) & -PAGE);
    trace = open(getenv("TRACE"), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = hit, .sa_flags = SA_SIGINFO}, NULL);
    FILE *functions = fopen(getenv("FUNCTIONS"), "re");
    for (size_t offset; fscanf(functions, "%zx", &offset) == 1;) {
        mprotect(image + (offset & -PAGE), PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
        replaced[offset] = image[offset];
        image[offset] = BREAKPOINT;
    }
}
