# Reads one `omprr [COMMAND] --help`, and prints a line for each of its parts,
# with tabs between the fields:
#   summary TEXT | usage TEXT | command NAME TEXT | operand NAME TEXT
#   option NAMES VALUE TEXT | footer LINE

function emit(head, text,    count, word, value, remarks, i) {
  count = split(head, word, " ")
  value = remarks = ""
  for (i = 2; i <= count; ++i) {
    if (word[i] ~ /^(Needs|Excludes):$/) remarks = remarks ". " word[i]
    else if (remarks ~ /:/) remarks = remarks " " word[i]
    else if (word[i] == "REQUIRED") remarks = remarks (section == "option" ? ". Required" : "")
    else if (word[i] != "..." && value == "") value = word[i]
  }
  if (section == "option") print section, word[1], value, text remarks
  else print section, word[1], text remarks
}

function release() {
  emit(substr(held, 1, width), substr(held, width + 1))
  held = ""
}

BEGIN {
  OFS = "\t"
  kind["Positionals:"] = "operand"
  kind["Options:"] = "option"
  kind["Subcommands:"] = "command"
  width = 30  # Of the help's first column.
}

# The line before had both a head and its text.
held != "" && substr($0 "x", 1, width) !~ /^ +$/ { release() }
END { if (held != "") release() }

NR == 1 { print "summary", $0; next }
NR == 2 && sub(/^Usage: /, "") { print "usage", $0; next }
$0 in kind { section = kind[$0]; next }
$0 == "" { section = ""; print "footer", ""; next }
section == "" { print "footer", $0; next }

# A head that fills the column has its text on the next line.
substr($0, 1, width) ~ /^ +$/ { emit(held, substr($0, width + 1)); held = ""; next }
{ held = $0 }
