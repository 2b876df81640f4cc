// Runs each of `fixhunt_mains` twice, in processes of their own. A record is: output, \37, wait status, \36.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

// A program that reads a variable it never set prints something else with each filling.
static void fixhunt_fill_stack(char filling) {
  volatile char stack[4096];
  for (volatile char &byte : stack) byte = filling;
}

// Starts below the filler's own variables.
static int fixhunt_deeper(int (*run)()) {
  volatile char gap[256] = {};
  return run() + gap[0];
}

static void fixhunt_record(int (*run)(), char filling) {
  fflush(stdout);
  FILE *output = tmpfile();
  if (fork() == 0) {
    // Processor time, so that a busy machine does not look like a hang.
    itimerval spinning = {{0, 0}, {0, 50000}};
    rlimit bytes = {16384, 16384};
    setitimer(ITIMER_PROF, &spinning, nullptr);
    setrlimit(RLIMIT_FSIZE, &bytes);
    alarm(3);
    dup2(fileno(output), 1);
    fixhunt_fill_stack(filling);
    int status = fixhunt_deeper(run);
    fflush(stdout);
    _exit(status);
  }
  int status = 0;
  wait(&status);
  rewind(output);
  for (int byte; (byte = getc(output)) != EOF;) putchar(byte == '\36' ? '?' : byte);
  fclose(output);
  printf("\37%d\36", status);
}

int main() {
  printf("\36");
  for (auto run : fixhunt_mains) {
    fixhunt_record(run, 0);
    fixhunt_record(run, 0x41);
  }
  fflush(stdout);
  _exit(0);
}
