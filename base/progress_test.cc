#include "base/progress.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "base/file.h"
#include "gtest/gtest.h"

namespace omprr {
namespace {

// What long work writes when the standard error is `to`, as read from `from`.
std::string Drawn(int to, int from) {
  const Descriptor original(dup(STDERR_FILENO));
  dup2(to, STDERR_FILENO);
  setenv("TERM", "xterm", 1);
  Progress::Enable();
  {
    Progress progress("checking", 8);
    usleep(600'000);
    progress.Advance(2);
  }
  EXPECT_EQ(write(STDERR_FILENO, ".", 1), 1);
  dup2(original.get(), STDERR_FILENO);
  std::string text;
  for (char byte = 0; read(from, &byte, 1) == 1 && byte != '.';) text += byte;
  return text;
}

TEST(ProgressTest, DrawsOnATerminalAndCleansUp) {
  const Descriptor master(posix_openpt(O_RDWR | O_NOCTTY));
  ASSERT_EQ(unlockpt(master.get()), 0);
  const Descriptor terminal(open(ptsname(master.get()), O_RDWR | O_NOCTTY));
  EXPECT_EQ(Drawn(terminal.get(), master.get()),
            "\romprr: checking: 25%\x1b[K\r\x1b[K");
}

TEST(ProgressTest, DrawsNothingElsewhere) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const Descriptor from(ends[0]);
  const Descriptor to(ends[1]);
  EXPECT_EQ(Drawn(to.get(), from.get()), "");
}

}  // namespace
}  // namespace omprr
