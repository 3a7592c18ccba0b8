#ifndef OMPRR_BASE_TEXT_H_
#define OMPRR_BASE_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace omprr {

// "10,000"
std::string Grouped(uint64_t number);

// "1 launch", "10,000 launches". The plural defaults to an added "s".
std::string Counted(uint64_t count, std::string_view singular,
                    std::string_view plural = {});

// "800 B", "1.5 MiB"
std::string ByteSize(uint64_t bytes);

// "12.3 us", "1.50 s"
std::string Elapsed(uint64_t nanoseconds);

// "0x7f00"
std::string HexAddress(uint64_t address);

// Escapes control characters, so that a name cannot drive the terminal.
std::string Printable(std::string_view text);

// Quotes a word for a POSIX shell, if it needs it.
std::string ShellQuoted(std::string_view word);

}  // namespace omprr

#endif  // OMPRR_BASE_TEXT_H_
