# Writes the man page from what help.awk makes of omprr's help, and then of each
# command's. Each starts with a line: page COMMAND

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  gsub(/`/, "\\(ga", text)
  return "\\&" text
}

function end_block() {
  if (in_block) print ".EE\n.RE"
  in_block = 0
}

function entry(head, value, text) {
  gsub(/,/, ", ", head)
  print ".TP\n\\fB" escaped(head) "\\fR" (value == "" ? "" : " \\fI" escaped(value) "\\fR")
  print escaped(text)
}

BEGIN {
  FS = "\t"
  print ".TH OMPRR 1 \"\" \"omprr " version "\" \"User Commands\"\n.nh\n.ad l"
  print ".SH NAME\nomprr \\- record, replay and compare OpenMP target kernels"
}

$1 == "page" {
  end_block()
  command = $2
  if (command != "" && ++commands == 1) print ".SH COMMANDS"
}
$1 == "summary" { summary = escaped($2) ($2 ~ /\.$/ ? "" : ".") }
$1 == "usage" && command == "" { print ".SH SYNOPSIS\n" escaped($2) "\n.SH DESCRIPTION\n" summary }
$1 == "usage" && command != "" { print ".SS " escaped($2) "\n" summary }
$1 == "command" && !listed++ { print ".PP\nThe commands, which are described below:" }
$1 == "command" || $1 == "operand" { entry($2, "", $3) }
$1 == "option" && (command == "" || $2 != "-h,--help") { entry($2, $3, $4) }

$1 == "footer" && $2 ~ /^  / {
  if (!in_block) print ".RS 4\n.EX"
  in_block = 1
  print escaped(substr($2, 3))
  next
}
$1 == "footer" {
  end_block()
  if ($2 != "" && after_blank) print ".PP"
  if ($2 != "") print escaped($2)
  after_blank = $2 == ""
}

END {
  end_block()
  print ".SH ENVIRONMENT"
  entry("OMPRR_RECORD", "", "The capture that a program linked with -lomprr writes. Without it, that program records nothing.")
  entry("OMPRR_KERNEL,OMPRR_LAUNCHES", "", "For such a program, as --kernel and --launches of omprr record.")
  entry("NO_COLOR", "", "Turns colour off.")
}
