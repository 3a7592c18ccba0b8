# Copies the second file, the completion, with the cases that the first implies.
# That is what man_page.awk reads.

BEGIN { FS = "\t" }

NR == FNR && $1 == "page" { names[++count] = $2 }
NR == FNR && $1 == "command" { words[count] = words[count] " " $2 }
NR == FNR && $1 == "operand" { words[count] = words[count] " FILE" }
NR == FNR && $1 == "option" {
  for (i = split($2, option, ","); i > 0; --i) {
    words[count] = words[count] " " option[i] ($3 == "" ? "" : "=" $3)
  }
}
NR == FNR { next }

/@CASES@/ {
  for (i = 1; i <= count; ++i) print "    '" names[i] "') echo '" words[i] "' ;;"
  next
}
{ print }
