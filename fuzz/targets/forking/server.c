// Preloaded into a program, this stops it before it reads its arguments, and lets a fork go on for each request.
//
// That is before `main`, or with MLIRFUZZ_SERVE=late where LLVM parses the command line, which comes after the
// registration of all passes and dialects.
//
// Standard input is a socket. A request is a limit in CPU seconds and the arguments, each ended by a zero byte,
// with three descriptors for the standard streams. The replies are ints: the child's id, and later its status.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, LONGEST_REQUEST = 1 << 16, FRAMES = 8191 };

typedef int (*Main)(int, char **, char **);
static Main their_main;
static char request[LONGEST_REQUEST];
static char *words[LONGEST_REQUEST + 1];

static void reply(int number) {
  if (send(0, &number, sizeof number, MSG_NOSIGNAL) < 0) _exit(0);
}

static int has_threads(void) {
  struct stat tasks;
  return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3;
}

// Gives the number of words.
static int receive(int *streams) {
  union {
    char bytes[CMSG_SPACE(STREAMS * sizeof(int))];
    struct cmsghdr header;
  } control;
  struct iovec data = {request, sizeof request};
  struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  ssize_t size = recvmsg(0, &message, 0);
  if (size <= 0 || !CMSG_FIRSTHDR(&message)) _exit(0);
  memcpy(streams, CMSG_DATA(&control.header), STREAMS * sizeof(int));
  int count = 0;
  for (char *word = request; word < request + size; word += strlen(word) + 1) words[count++] = word;
  words[count] = NULL;
  return count;
}

static void confine(const int *streams, rlim_t seconds) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
  for (int i = 0; i < STREAMS; i++) dup2(streams[i], i);
}

// To name the frames of a crash takes seven times as long as the rest of it. Forks share their addresses, so they
// share the names too, unless one has loaded a library since.
static struct frame { const void *address; Dl_info name; } *frames;
static int libraries_at_fork;

static int libraries(struct dl_phdr_info *first, size_t size, void *unused) { return first->dlpi_adds; }

int dladdr(const void *address, Dl_info *name) {
  int (*theirs)(const void *, Dl_info *) = dlsym(RTLD_NEXT, "dladdr");
  if (!frames || frames == MAP_FAILED || !address || dl_iterate_phdr(libraries, NULL) != libraries_at_fork)
    return theirs(address, name);
  struct frame *frame = &frames[(size_t)address % FRAMES];
  if (frame->address != address) {
    frame->address = NULL;
    if (!theirs(address, &frame->name)) return 0;
    frame->address = address;
  }
  *name = frame->name;
  return 1;
}

// Returns only in a child, with the number of its arguments.
static __attribute__((noinline)) int serve(void) {
  if (has_threads()) _exit(0); // a fork would lack them
  frames = mmap(NULL, FRAMES * sizeof *frames, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  libraries_at_fork = dl_iterate_phdr(libraries, NULL);
  reply(0);
  for (pid_t child = 0;;) {
    int streams[STREAMS], count = receive(streams);
    // Until now its id could not be given to another process, so the client could kill its group.
    if (child) waitpid(child, NULL, 0);
    if ((child = fork()) < 0) _exit(0);
    setpgid(child, child);
    if (!child) confine(streams, atol(words[0]));
    for (int i = 0; i < STREAMS; i++) close(streams[i]);
    if (!child) return count - 1;
    reply(child);
    siginfo_t end;
    if (waitid(P_PID, child, &end, WEXITED | WNOWAIT)) _exit(0);
    reply(end.si_code == CLD_EXITED ? end.si_status : -end.si_status);
  }
}

// LLVM's `cl::ParseCommandLineOptions`, until 21 and from 22. Beside the arguments it takes up to six words.
#define PARSE "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamE"
#define OLD_PARSE PARSE "PKcb"
#define NEW_PARSE PARSE "PNS_3vfs10FileSystemES2_b"
#define REST void *a, void *b, void *c, void *d, void *e, void *f
typedef char (*Parse)(int, char **, REST);
static char **awaited; // the arguments of `main`, while a late server waits for them to be parsed

static char parse(const char *name, int count, char **arguments, REST) {
  Parse theirs = dlsym(RTLD_NEXT, name);
  if (awaited) {
    if (arguments != awaited) _exit(0); // the program has made its own, from those that a request would replace
    awaited = NULL;
    count = serve();
    arguments = words + 1;
  }
  return theirs(count, arguments, a, b, c, d, e, f);
}

char old_parse(int, char **, REST) __asm__(OLD_PARSE);
char new_parse(int, char **, REST) __asm__(NEW_PARSE);
char old_parse(int count, char **arguments, REST) { return parse(OLD_PARSE, count, arguments, a, b, c, d, e, f); }
char new_parse(int count, char **arguments, REST) { return parse(NEW_PARSE, count, arguments, a, b, c, d, e, f); }

// The destructors of LLVM's statics take a fifth of a short run, and only that of its standard output shows.
static int leave(int status) {
  void *(*output)(void) = dlsym(RTLD_NEXT, "_ZN4llvm4outsEv");
  void (*destroy)(void *) = dlsym(RTLD_NEXT, "_ZN4llvm14raw_fd_ostreamD1Ev");
  if (!output || !destroy || dlsym(RTLD_DEFAULT, "__lsan_do_leak_check")) return status;
  destroy(output());
  fflush(NULL);
  _exit(status);
}

static int our_main(int count, char **arguments, char **environment) {
  const char *mode = getenv("MLIRFUZZ_SERVE");
  if (!mode) return their_main(count, arguments, environment);
  int is_late = !strcmp(mode, "late") && (dlsym(RTLD_NEXT, OLD_PARSE) || dlsym(RTLD_NEXT, NEW_PARSE));
  unsetenv("MLIRFUZZ_SERVE"); // a program that this one starts is left alone
  if (is_late) {
    awaited = arguments;
    return leave(their_main(count, arguments, environ));
  }
  count = serve();
  return their_main(count, words + 1, environ);
}

int __libc_start_main(Main main, int count, char **arguments, void *init, void *fini, void *loader_fini, void *stack) {
  int (*start)(Main, int, char **, void *, void *, void *, void *) = dlsym(RTLD_NEXT, "__libc_start_main");
  their_main = main;
  return start(our_main, count, arguments, init, fini, loader_fini, stack);
}
