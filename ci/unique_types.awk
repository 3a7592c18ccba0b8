# Fails if two headers define a type of one name in one namespace. No compiler or
# linker reports that, and both types then share whichever inline members win.
FNR == 1 { scope = "" }
/^namespace .*\{$/ { scope = scope $2 "::" }
/^\}  \/\/ namespace/ { scope = substr(scope, 1, length(scope) - length($4) - 2) }
/^(class|struct|union|enum) .*\{/ {
  sub(/^(class|struct|union|enum class|enum) (\[\[[a-z]+\]\] |alignas\([^)]*\) )?/, "")
  name = scope $1
  if (name in header && header[name] != FILENAME) {
    print FILENAME ":" FNR ": " name " is also defined in " header[name] "; rename one"
    clashes = 1
  }
  header[name] = FILENAME
}
END { exit clashes }
