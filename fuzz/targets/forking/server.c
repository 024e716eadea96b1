// Preloaded into a program, this stops it before `main`, and runs `main` in a fork for each request.
//
// Standard input is a socket. A request is a limit in CPU seconds and the arguments, each ended by a zero byte,
// with three descriptors for the standard streams. The replies are ints: the child's id, and later its status.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, LONGEST_REQUEST = 1 << 16 };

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

// Returns only in a child, with the number of its arguments.
static __attribute__((noinline)) int serve(void) {
  if (has_threads()) _exit(0); // a fork would lack them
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

static int our_main(int count, char **arguments, char **environment) {
  if (!getenv("MLIRFUZZ_SERVE")) return their_main(count, arguments, environment);
  unsetenv("MLIRFUZZ_SERVE"); // a program that this one starts is left alone
  count = serve();
  return their_main(count, words + 1, environ);
}

int __libc_start_main(Main main, int count, char **arguments, void *init, void *fini, void *loader_fini, void *stack) {
  int (*start)(Main, int, char **, void *, void *, void *, void *) = dlsym(RTLD_NEXT, "__libc_start_main");
  their_main = main;
  return start(our_main, count, arguments, init, fini, loader_fini, stack);
}
