#!/bin/bash
# Reads the sample's reports with a real XML parser and a real browser.
set -euo pipefail

write_sample=$PWD/replayer/report/write_sample
cd "$TEST_TMPDIR"

# How the sample's hostile name must read.
hostile=\"\''><mark>&lt;]]>\x1b\xff\xc0\xaf\xed\xa0\x80\xef\xbf\xbfé\xe2\x82'

fail() {
  echo "FAILED: $*"
  exit 1
}

# Each takes an XPath expression and its expected value.
expect_xml() {
  local actual
  actual=$(xmllint --xpath "$1" report.xml)
  [[ $actual == "$2" ]] || fail "$1 is '$actual', not '$2'"
}

expect_dom() {
  local actual
  # libxml2 complains of every HTML5 element.
  actual=$(xmllint --html --xpath "$1" dom.html 2>/dev/null) || fail "cannot evaluate $1"
  [[ $actual == "$2" ]] || fail "$1 is '$actual', not '$2'"
}

load_in_browser() {
  local flags=(--headless --disable-gpu --disable-quic --no-first-run
    --disable-background-networking --disable-component-update --disable-sync
    --user-data-dir="$(mktemp -d -p "$PWD")")
  if ((EUID == 0)); then flags+=(--no-sandbox); fi
  # Chromium puts a socket in TMPDIR, and Bazel's path is too long for one.
  LD_PRELOAD='' HOME=$PWD TMPDIR=/tmp chromium "${flags[@]}" --dump-dom "file://$PWD/report.html" \
    >dom.html 2>browser.log || fail "chromium: $(tail browser.log)"
}

test_junit() {
  "$write_sample" 3
  xmllint --noout report.xml
  expect_xml 'count(//testsuite)' 4
  expect_xml 'concat(/*/@tests, " ", /*/@failures, " ", /*/@errors, " ", /*/@skipped)' '28 2 2 1'
  expect_xml 'count((/* | //testsuite)[@tests != count(.//testcase) or
    @failures != count(.//failure) or @errors != count(.//error) or
    @skipped != count(.//skipped)])' 0
  expect_xml 'string((//testcase[failure])[1]/@name)' 'forces_l14 launch 5 in step'
  expect_xml 'contains(//failure, "force[1027]")' true
  expect_xml 'count(//system-out[starts-with(., "nondeterministic (expected)")])' 1
  expect_xml 'string(//testsuite[@name="problems"]//error/@message)' "$hostile"
  expect_xml 'count(//system-out[contains(., "note: ")])' 2
  expect_xml 'count(//mark)' 0
}

test_html() {
  "$write_sample" 3
  load_in_browser
  expect_dom 'count(//*[@id="simulated"])' 1
  expect_dom 'contains(//*[@id="coverage"], "9 of 12 launches and 3 of 4 kernels")' true
  expect_dom 'count(//table[@id="matrix"]/tbody/tr)' 3
  expect_dom 'string(//table[@id="matrix"]//a/@href)' '#launch-5-0'
  expect_dom 'contains(//table[@id="matrix"]//td[a], "2 different, 1 identical")' true
  expect_dom 'count(//*[@id="launch-5-0"]//figure[@class="histogram"]//rect)' 4
  expect_dom 'count(//*[@id="launch-5-0"]//figure[@class="map"]//rect)' 63
  expect_dom 'contains(//*[@id="launch-6-0"]//h4, "sign of zero")' true
  expect_dom 'count(//table[@id="history"]/tbody/tr)' 12
  expect_dom 'string(//*[@id="launch-6-1"]/p)' "$hostile"
  expect_dom 'string(//*[@id="launch-6-0"]/*[@class="note"])' "Note: $hostile"
  expect_dom 'string(//table[@id="history"]//*[@class="note"])' "Note: $hostile"
  expect_dom 'count(//mark | //script | //link | //*[@src])' 0
}

test_html_of_100000_launches() {
  "$write_sample" 25000
  (($(wc -c <report.html) < 2000000)) || fail "the page is too large"
  load_in_browser
  expect_dom 'count(//article)' 200
  expect_dom 'count(//p[. = "Left out of this page: 49,801 mismatches."])' 1
  expect_dom 'count(//p[. = "Left out of this page: 99,794 launches."])' 1
  expect_dom 'count(//table[@id="matrix"]//a)' 4
  expect_dom 'count(//a[not(substring(@href, 2) = //article/@id)])' 0
}

test_junit
test_html
test_html_of_100000_launches
