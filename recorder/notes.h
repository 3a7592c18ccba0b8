#ifndef OMPRR_RECORDER_NOTES_H_
#define OMPRR_RECORDER_NOTES_H_

// How recorded processes tell `omprr record` what became of them. It needs only
// libc.

namespace omprr {

// Names the run. Its processes never replace each other's captures.
inline constexpr char kSessionVariable[] = "OMPRR_SESSION";

// The /proc path of a memory file, named after the session, that takes notes.
// It works when the disk is full.
inline constexpr char kNotesVariable[] = "OMPRR_SESSION_NOTES";

// A note is its kind, its text and a NUL.
enum class Note : char {
  kWriting = 'W',  // The text is the path of a capture.
  kStopped = 'S',  // The same, after an error that the user has been told of.
  kNothing = 'N',  // The text says why this process recorded nothing.
};

// Keeps the two variables above, in case the program clears its environment.
void RememberListener();

// False if no `omprr record` is listening.
bool SendNote(Note kind, const char* text);

// Prints "omprr: text" on the standard error, in one write.
void Warn(const char* text);

// Sends kNothing, or prints it if no `omprr record` is listening.
void ExplainEmptyRun(const char* text);

inline constexpr char kNoDeviceCode[] =
    "the program registered no OpenMP device code with LLVM's libomptarget. "
    "Build it with the flags that `omprr flags` prints";

}  // namespace omprr

#endif  // OMPRR_RECORDER_NOTES_H_
