// Preloaded into a fork server, this puts a breakpoint on each basic block that is wanted, in the process's own memory.
//
// A fork that meets one notes it, takes it out and goes on. So a block costs a trap until the client no longer wants
// it, and nothing after that. The file that MLIRFUZZ_BLOCKS names is shared with the client, and meter.py lays it out.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BREAKPOINT = 0xCC };
static const char PROGRESS[] = "Operations encountered:";

static struct { uint32_t objects, blocks, changes, hits, replants, unused; } *header;
static struct { uint64_t inode, modified, end; } *objects; // `end` is the number of its last block, plus one
static struct { uint32_t block, program; } *hits;
static uint32_t *offsets, *changes;
static uint8_t *wanted;

static uint8_t **bases, *originals;
static uint32_t program, replanted;

static uint32_t first_of(uint32_t object) { return object ? objects[object - 1].end : 0; }

static void plant(uint32_t block) {
  uint32_t object = 0;
  while (objects[object].end <= block) object++;
  bases[object][offsets[block]] = wanted[block] ? BREAKPOINT : originals[block];
}

static void on_trap(int signal, siginfo_t *info, void *context) {
  greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  uint8_t *address = (uint8_t *)--*next;
  for (uint32_t object = 0; object < header->objects; object++) {
    uint32_t low = first_of(object), high = objects[object].end;
    uintptr_t offset = address - bases[object];
    while (high - low > 1) *(offsets[(low + high) / 2] <= offset ? &low : &high) = (low + high) / 2;
    if (offsets[low] == offset) {
      *address = originals[low];
      if (header->hits < header->blocks) hits[header->hits].block = low, hits[header->hits++].program = program;
      return;
    }
  }
  _exit(128 + SIGTRAP); // the program's own
}

// LLVM would take each breakpoint for a crash.
int sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  int (*real)(int, const struct sigaction *, struct sigaction *) = dlsym(RTLD_NEXT, "sigaction");
  return real(signal, signal == SIGTRAP && bases ? NULL : action, old);
}

// The report of progress tells which program of a batch is running.
ssize_t write(int file, const void *data, size_t size) {
  if (bases && file == 2 && size >= sizeof PROGRESS - 1 && !memcmp(data, PROGRESS, sizeof PROGRESS - 1)) {
    program++;
    while (header->replants && replanted < header->hits) plant(hits[replanted++].block);
  }
  return syscall(SYS_write, file, data, size);
}

static void before_fork(void) {
  while (header->changes) plant(changes[--header->changes]);
}

static int prepare(struct dl_phdr_info *loaded, size_t size, void *found) {
  struct stat file;
  if (stat(*loaded->dlpi_name ? loaded->dlpi_name : "/proc/self/exe", &file)) return 0;
  for (uint32_t object = 0; object < header->objects; object++) {
    if (objects[object].inode != file.st_ino || objects[object].modified != file.st_mtime) continue;
    uint8_t *base = bases[object] = (uint8_t *)loaded->dlpi_addr;
    uint32_t first = first_of(object), end = objects[object].end;
    uintptr_t start = (uintptr_t)(base + offsets[first]) & -(uintptr_t)getpagesize();
    if (mprotect((void *)start, (uintptr_t)(base + offsets[end - 1]) + 1 - start, PROT_READ | PROT_WRITE | PROT_EXEC))
      _exit(1);
    for (uint32_t block = first; block < end; block++) {
      originals[block] = base[offsets[block]];
      if (wanted[block]) base[offsets[block]] = BREAKPOINT;
    }
    ++*(uint32_t *)found;
  }
  return 0;
}

__attribute__((constructor)) static void start(void) {
  const char *path = getenv("MLIRFUZZ_BLOCKS");
  if (!path) return;
  int file = open(path, O_RDWR);
  unsetenv("MLIRFUZZ_BLOCKS");
  header = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (header == MAP_FAILED) _exit(1);
  close(file);
  objects = (void *)(header + 1);
  hits = (void *)(objects + header->objects);
  offsets = (void *)(hits + header->blocks);
  changes = offsets + header->blocks;
  wanted = (void *)(changes + header->blocks);
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
  bases = calloc(header->objects, sizeof *bases);
  originals = malloc(header->blocks);
  uint32_t found = 0;
  dl_iterate_phdr(prepare, &found);
  if (found != header->objects) _exit(1); // it has been rebuilt
  pthread_atfork(before_fork, NULL, NULL);
}
