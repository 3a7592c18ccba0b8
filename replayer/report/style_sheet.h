#ifndef OMPRR_REPLAYER_REPORT_STYLE_SHEET_H_
#define OMPRR_REPLAYER_REPORT_STYLE_SHEET_H_

namespace omprr {

inline constexpr char kReportStyleSheet[] = R"css(
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f5f7f9; --line: #d3d9e0; --ink: #1c2128;
  --faint: #57616c; --bar: #3b6fc4;
  --good: #146c2e; --good-fill: #dff5e4;
  --caution: #744d00; --caution-fill: #fff2c7;
  --bad: #ab1a24; --bad-fill: #ffe6e4;
  --slight: #9a3f00; --slight-fill: #ffe9d2;
  --unknown: #4a3aa8; --unknown-fill: #ebe8ff;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151b; --panel: #1a2028; --line: #38414c; --ink: #e4e9ef;
    --faint: #9ba6b2; --bar: #6ea3f5;
    --good: #78dc92; --good-fill: #15321f;
    --caution: #f0c75e; --caution-fill: #382d10;
    --bad: #ff9d96; --bad-fill: #451b1d;
    --slight: #ffb877; --slight-fill: #41260e;
    --unknown: #bfb5ff; --unknown-fill: #29244d;
  }
}
body {
  max-width: 1100px; margin: 0 auto; padding: 20px 24px;
  background: var(--page); color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif; overflow-wrap: break-word;
}
h1 { margin: 0; font-size: 22px; }
h1 .badge { margin-left: 8px; font-size: 16px; vertical-align: 2px; }
h2 { margin: 22px 0 8px; font-size: 17px; }
h3, h4 { margin: 0; font-size: 14px; }
p { margin: 6px 0; }
code { font: 13px ui-monospace, "DejaVu Sans Mono", monospace; }
small, dt, figcaption, .left-out { color: var(--faint); font-weight: normal; }
small, figcaption { font-size: 12px; }
.lines small { display: block; }
.left-out { font-style: italic; }
.good { color: var(--good); background: var(--good-fill); }
.caution { color: var(--caution); background: var(--caution-fill); }
.bad { color: var(--bad); background: var(--bad-fill); }
.slight { color: var(--slight); background: var(--slight-fill); }
.unknown { color: var(--unknown); background: var(--unknown-fill); }
.badge.bad { color: var(--page); background: var(--bad); }
.magnitude { font-size: 13px; white-space: nowrap; }
.neutral { background: var(--panel); }
.badge {
  padding: 1px 8px; border-radius: 4px; font-size: 13px; font-weight: 600;
  white-space: nowrap;
}
a { color: inherit; text-decoration: none; }
a .badge { text-decoration: underline; }
.notice { padding: 6px 12px; border-left: 4px solid; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td {
  padding: 6px 10px; border-bottom: 1px solid var(--line);
  text-align: left; vertical-align: baseline;
  min-width: 5.5em; overflow-wrap: anywhere;
}
thead { background: var(--panel); }
#matrix td:first-child, #history td:nth-child(2) { min-width: 14em; }
article {
  margin: 10px 0; padding: 12px 16px;
  border: 1px solid var(--line); border-radius: 6px;
}
article:target { outline: 2px solid var(--bar); }
.variable { margin-top: 10px; padding-top: 10px; border-top: 1px solid var(--line); }
dl { display: grid; grid-template-columns: 9.5em minmax(0, 1fr); gap: 2px 8px; margin: 8px 0; }
dd { margin: 0; }
.charts { display: flex; flex-wrap: wrap; gap: 8px 40px; }
figure { flex: 1 1 320px; max-width: 510px; margin: 0; }
.source { border: 1px solid var(--line); }
.source td { min-width: 0; padding: 0 10px; border: 0; }
.source td:first-child { width: 1%; color: var(--faint); text-align: right; white-space: nowrap; }
.source code { white-space: pre-wrap; tab-size: 4; }
.source .marked { background: var(--caution-fill); }
.source tr:target { outline: 2px solid var(--bar); }
.source .remark td { padding: 6px 10px; background: var(--panel); }
.remark small { display: block; }
ul { margin: 6px 0; padding-left: 20px; }
li { margin: 3px 0; }
li a { text-decoration: underline; }
svg { display: block; overflow: visible; }
svg rect { fill: var(--bar); }
svg path { stroke: var(--faint); }
svg .grid { stroke: var(--line); }
svg .failure { stroke: var(--bad); stroke-dasharray: 3; }
svg .drift { fill: none; stroke: var(--bar); stroke-width: 1.5; }
svg text { fill: var(--faint); font-size: 11px; }
)css";

}  // namespace omprr

#endif  // OMPRR_REPLAYER_REPORT_STYLE_SHEET_H_
