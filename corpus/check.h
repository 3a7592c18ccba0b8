#ifndef OMPRR_CORPUS_CHECK_H_
#define OMPRR_CORPUS_CHECK_H_

#include <stdio.h>
#include <stdlib.h>

// Ends the program if a result is wrong. Unlike assert, it is always on.
#define CHECK(condition)                                                     \
  do {                                                                       \
    if (!(condition)) {                                                      \
      fprintf(stderr, "%s:%d: wrong: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                               \
    }                                                                        \
  } while (0)

#endif  // OMPRR_CORPUS_CHECK_H_
