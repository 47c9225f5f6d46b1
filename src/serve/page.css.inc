R"css(:root {
  color-scheme: light dark;
  --page: #f4f5f8; --card: #fff; --ink: #1b2030; --soft: #5a6275; --rule: #d5d9e3; --accent: #2260cc; --bad: #bd2130;
}
@media (prefers-color-scheme: dark) {
  :root { --page: #11141c; --card: #1a1f2b; --ink: #e7eaf2; --soft: #a0a8bb; --rule: #394156; --accent: #72a7ff; --bad: #ff8089; }
}

* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; background: var(--page); color: var(--ink); font: 16px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 820px; margin: 0 auto; padding: 20px 14px 60px; }
h1 { margin: 0; font-size: 24px; }
a { color: var(--accent); white-space: nowrap; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.card { margin: 12px 0; padding: 14px 16px; background: var(--card); border: 1px solid var(--rule); border-radius: 10px; }

label { display: grid; gap: 2px; min-width: 0; color: var(--soft); font-size: 13px; }
textarea, select, input, button {
  min-height: 40px; max-width: 100%; padding: 7px 10px; border: 1px solid var(--rule); border-radius: 6px;
  background: var(--card); color: var(--ink); font: 16px/1.45 system-ui, sans-serif;
}
textarea { width: 100%; resize: vertical; }
button { padding: 7px 22px; cursor: pointer; }
#speed { width: 84px; }
#speak { margin-left: auto; border-color: var(--accent); background: var(--accent); color: var(--card); font-weight: 600; }
.row { display: flex; flex-wrap: wrap; gap: 10px; align-items: end; margin-top: 10px; }
#status, .note { margin: 8px 0 0; color: var(--soft); font-size: 13px; white-space: pre-wrap; }
#status:empty { margin: 0; }
#status.bad, .note.bad { color: var(--bad); }

#player { position: sticky; top: 0; z-index: 1; display: flex; gap: 14px; align-items: center; padding: 6px 0; background: var(--page); }
audio { flex: 1; min-width: 0; height: 40px; }
figcaption { margin-bottom: 8px; }
figcaption span { border-radius: 3px; cursor: pointer; }
figcaption .now { background: var(--accent); color: var(--card); }
.plot { position: relative; cursor: pointer; }
canvas { display: block; width: 100%; height: 180px; border-radius: 4px; background: var(--page); color: var(--accent); image-rendering: pixelated; }
.playhead { position: absolute; top: 0; bottom: 0; width: 2px; margin-left: -1px; background: var(--bad); }
)css"
