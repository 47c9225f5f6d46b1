R"css(
:root {
  color-scheme: light dark;
  --page: #f4f5f8; --card: #fff; --ink: #1b2030; --soft: #5a6275; --rule: #e1e4ec;
  --good: #0f7040; --wait: #8a5a00; --bad: #bd2130;
  --run-0: #2260cc; --run-1: #c85a00; --run-2: #0b8577; --run-3: #9245c4;
  --run-4: #c22f7c; --run-5: #6c7a00; --run-6: #7a5238; --run-7: #4a5a70;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11141c; --card: #1a1f2b; --ink: #e7eaf2; --soft: #a0a8bb; --rule: #2d3444;
    --good: #5fd39a; --wait: #f0be5a; --bad: #ff8089;
    --run-0: #72a7ff; --run-1: #ffa257; --run-2: #45d0be; --run-3: #c996f2;
    --run-4: #ff8cc3; --run-5: #c3d24f; --run-6: #cfa688; --run-7: #a9b8cf;
  }
}

* { box-sizing: border-box; }
body {
  max-width: 1400px; margin: 0 auto; padding: 24px clamp(12px, 3vw, 32px) 64px;
  background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
}
h1 { margin: 0 0 6px; font-size: 26px; }
h2 { margin: 32px 0 10px; font-size: 19px; }
h3, h4 { margin: 0; font-size: 15px; }
h4 { margin-top: 14px; color: var(--soft); }
p, ul { margin: 6px 0; }
ul { padding-left: 20px; }
a { color: var(--run-0); }
nav, .legend { display: flex; flex-wrap: wrap; gap: 4px 18px; }
:focus-visible { outline: 2px solid var(--run-0); outline-offset: 2px; }
.note, dt { color: var(--soft); font-size: 13px; }

.cards { display: grid; gap: 12px; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); }
.cards.charts { grid-template-columns: repeat(auto-fill, minmax(min(100%, 340px), 1fr)); }
.card { min-width: 0; padding: 14px 16px; background: var(--card); border: 1px solid var(--rule); border-radius: 10px; }
.swatch { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 50%; background: currentColor; }

.verdict { font-size: 24px; font-weight: 700; }
.verdict::first-letter { text-transform: uppercase; }
.good { color: var(--good); }
.wait { color: var(--wait); }
.bad { color: var(--bad); }
dl { display: grid; gap: 10px 16px; grid-template-columns: repeat(auto-fill, minmax(112px, 1fr)); margin: 14px 0 0; }
dd { margin: 0; font-size: 17px; font-weight: 600; }

.legend { margin-bottom: 10px; color: var(--soft); font-size: 13px; }
.legend input { margin: 0; vertical-align: -2px; }
.chart { display: block; width: 100%; height: 190px; touch-action: pan-y; }
.chart text { fill: var(--soft); font-size: 11px; }
.chart path { fill: none; stroke: currentColor; stroke-linejoin: round; stroke-linecap: round; }
.chart .grid { stroke: var(--rule); }
.chart .band { fill: currentColor; fill-opacity: .16; stroke-opacity: .3; }
.chart .mean { stroke-width: 1.7; }
.chart .dots { stroke-width: 5; }
.chart .baseline { stroke-dasharray: 1 4; stroke-width: 1.5; }
.chart .threshold text { fill: currentColor; }
.chart .stage { stroke-dasharray: 4 4; stroke-opacity: .55; }
.chart .skip { stroke-width: 2; }
.chart .rollback { fill: currentColor; }
.readout { display: flex; flex-wrap: wrap; gap: 0 12px; min-height: 19px; font-size: 13px; }

.slider { position: sticky; top: 0; z-index: 1; margin-bottom: 12px; }
.slider input { display: block; width: 100%; height: 28px; margin: 0; accent-color: var(--run-0); }
img { display: block; width: 100%; max-width: 820px; margin: 8px auto 0; border-radius: 6px; }
.samples { display: grid; gap: 0 20px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 300px), 1fr)); }
figure { display: flex; flex-direction: column; justify-content: space-between; gap: 4px; margin: 8px 0; }
audio { width: 100%; max-width: 560px; height: 36px; }
td figure { margin: 4px 0; gap: 0; color: var(--soft); font-size: 13px; }

table { width: 100%; margin-top: 6px; border-collapse: collapse; font-size: 14px; }
th, td { padding: 6px 0 6px 10px; border-top: 1px solid var(--rule); text-align: right; vertical-align: top; white-space: nowrap; }
th { border-top: 0; color: var(--soft); font-size: 13px; font-weight: 500; }
th:first-child, td:first-child { width: 100%; padding-left: 0; text-align: left; white-space: normal; }
)css"
