/* Reports each mark that runs, as an empty file in the exchange folder. It suits every standard of C and C++,
   and includes nothing, since it comes before a file's own feature macros. */
#ifndef FIXHUNT_MARKS_H
#define FIXHUNT_MARKS_H
#pragma GCC system_header

/* Marks can cause these warnings, and a project may make errors of them. */
#pragma GCC diagnostic ignored "-Wpragmas"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#endif
#pragma GCC diagnostic ignored "-Wcomma"
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#pragma GCC diagnostic ignored "-Wextra-semi-stmt"
#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wmisleading-indentation"
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wswitch-unreachable"
#pragma GCC diagnostic ignored "-Wunreachable-code"

#define FIXHUNT_QUOTED(text) #text
#define FIXHUNT_PREFIX(prefix) FIXHUNT_QUOTED(prefix)
#define FIXHUNT_FROM_LIBC(name) __asm__(FIXHUNT_PREFIX(__USER_LABEL_PREFIX__) name)
#define FIXHUNT_SLOTS 16384

#ifdef __cplusplus
extern "C" {
#endif

/* Under names of their own, these can't clash with the C library's declarations. */
char *fixhunt_getenv(const char *) FIXHUNT_FROM_LIBC("getenv");
int fixhunt_creat(const char *, unsigned) FIXHUNT_FROM_LIBC("creat");
int fixhunt_close(int) FIXHUNT_FROM_LIBC("close");

int fixhunt_hit(int number);

__attribute__((weak, visibility("hidden"))) int fixhunt_hit(int number) {
  static int seen[FIXHUNT_SLOTS];
  int *slot = &seen[number % FIXHUNT_SLOTS];
  char path[1024];
  const char *folder;
  int file;
  if (__atomic_load_n(slot, __ATOMIC_RELAXED) == number + 1) return 0;
  __atomic_store_n(slot, number + 1, __ATOMIC_RELAXED);
  folder = fixhunt_getenv("FIXHUNT_EXCHANGE");
  if (!folder || __builtin_snprintf(path, sizeof path, "%s/mark-%d", folder, number) >= (int)sizeof path) return 0;
  file = fixhunt_creat(path, 0600);
  if (file >= 0) fixhunt_close(file);
  return 0;
}

/* Mark 0 says that a program which was built from the copy has started. */
__attribute__((constructor)) static void fixhunt_started(void) { fixhunt_hit(0); }

#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L && defined(__has_builtin)
#if __has_builtin(__builtin_is_constant_evaluated)
extern "C++" constexpr int fixhunt_hit_at_run_time(int number) {
  return __builtin_is_constant_evaluated() ? 0 : fixhunt_hit(number);
}
#define FIXHUNT_MARK(number) ((void)::fixhunt_hit_at_run_time(number))
#if __cplusplus >= 201402L
#define FIXHUNT_CONSTEXPR_MARK(number) FIXHUNT_MARK(number)
#endif
#endif
#endif

#ifndef FIXHUNT_MARK
#define FIXHUNT_MARK(number) ((void)fixhunt_hit(number))
#endif
/* In C++11 a constexpr function holds nothing but its return statement, so it counts as never run. */
#ifndef FIXHUNT_CONSTEXPR_MARK
#define FIXHUNT_CONSTEXPR_MARK(number)
#endif

#endif
