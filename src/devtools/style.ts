// The look of the panel. Sizes are in pixels, since a page may have set its own `rem`.

export const COLOURS = { predicted: '#5d8bf4', undone: '#ff6b8b', stalled: '#ffc43d' };

export const STYLE = `
:host { all: initial !important; display: contents !important; }
* { box-sizing: border-box; margin: 0; }
[hidden], .problem:empty, .launcher span:empty { display: none !important; }
:focus-visible { outline: 2px solid #ffc43d; outline-offset: -2px; }
.launcher, .panel {
  position: fixed; z-index: 2147483647; top: max(10px, env(safe-area-inset-top)); right: max(10px, env(safe-area-inset-right));
  color: #f4f1ff; color-scheme: dark; font: 12.5px/1.4 ui-rounded, system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
button, select {
  min-height: 28px; padding: 0 10px; border: 0; border-radius: 8px; background: #403778; color: inherit; font: inherit;
  white-space: nowrap; cursor: pointer;
}
@media (hover: hover) { button:not([aria-pressed=true]):hover { background: #524898; } }
button[aria-pressed=true] { background: #ffc43d; color: #2b2350; outline-color: #fff; }
.launcher { display: flex; align-items: center; gap: 8px; min-height: 32px; padding: 0 12px; border-radius: 16px; background: #2b2350d8; }
.launcher span { max-width: 44vw; overflow: hidden; color: #cfc8f0; text-overflow: ellipsis; }
.launcher .warning { color: #ffc43d; font-weight: 700; }

.panel {
  display: flex; flex-direction: column; width: min(460px, 100vw - 20px); max-height: min(620px, 100dvh - 68px);
  overflow: hidden; border-radius: 14px; background: #221b42; box-shadow: 0 0 0 1px #524898, 0 8px 24px #0005;
}
header { display: flex; flex: none; background: #2b2350; }
[role=tablist] { display: flex; flex: 1; padding-left: 4px; overflow-x: auto; scrollbar-width: none; }
header button { min-height: 38px; border-radius: 0; background: none; color: #cfc8f0; font-weight: 700; }
[aria-selected=true] { color: #fff; box-shadow: inset 0 -2px #ffc43d; }
.fold { width: 38px; padding: 0; font-size: 18px; font-weight: 400; }
#body { padding: 2px 14px 12px; overflow: auto; overscroll-behavior: contain; scrollbar-width: thin; }
footer { display: none; flex: none; padding: 4px 14px; background: #2b2350; color: #cfc8f0; font-size: 11px; }
.panel:has(:focus-visible) footer { display: block; }

.bar { display: flex; align-items: center; gap: 6px; min-height: 28px; margin: 8px 0 4px; }
h2 { flex: 1; overflow: hidden; font-size: 13px; text-overflow: ellipsis; white-space: nowrap; }
.hint, .problem { margin-top: 8px; color: #b3abdc; overflow-wrap: anywhere; }
.problem { padding: 8px 10px; border-radius: 8px; background: #5c1f3d; color: #ffd9e2; }
input { min-width: 0; height: 26px; accent-color: #ffc43d; }
.slider { display: grid; grid-template-columns: 80px 1fr 48px; align-items: center; gap: 8px; }
.slider span, .position { flex: 1; text-align: right; }
.scrubber { width: 100%; }

.scroller { overflow-x: auto; scrollbar-width: thin; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 3px 5px; text-align: right; white-space: nowrap; }
th { color: #b3abdc; font-weight: 400; }
tbody tr { border-top: 1px solid #ffffff14; background: linear-gradient(90deg, #5d8bf440 var(--share), #0000 0); }
:is(th, td):first-child, :is(.links, .events) :is(th, td):nth-child(2), .sides :is(th, td) { text-align: left; }
.links td:first-child { max-width: 110px; overflow: hidden; text-overflow: ellipsis; }
.flows td:first-child, .events td:last-child, .sides td { white-space: normal; overflow-wrap: anywhere; }
.flows th + th { width: 72px; }
.events th:first-child { width: 52px; }
.sides { table-layout: fixed; }
.sides th:first-child { width: 42%; }
.sides td:nth-child(2) { color: #9db8ff; }
.sides td:nth-child(3) { color: #ff9db2; }

.chart { position: relative; }
canvas { display: block; width: 100%; height: 96px; border-radius: 6px; background: #171230; }
.scale { position: absolute; top: 2px; left: 6px; color: #b3abdc; font-size: 11px; }
.legend { display: flex; gap: 10px; margin-top: 4px; color: #b3abdc; font-size: 11px; white-space: nowrap; }
.legend :last-child { margin-left: auto; }
.swatch::before { content: ''; display: inline-block; width: 8px; height: 8px; margin-right: 4px; border-radius: 2px; }
.predicted::before { background: ${COLOURS.predicted}; }
.undone::before { background: ${COLOURS.undone}; }
.stalled::before { background: ${COLOURS.stalled}; }
.figures { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 6px; margin: 10px 0; }
.figures div { padding: 4px 8px; border-radius: 8px; background: #2b2350; }
dt { color: #b3abdc; font-size: 11px; }
dd { overflow: hidden; font-weight: 700; text-overflow: ellipsis; white-space: nowrap; }

.tree, .sides td { font: 12px/1.5 ui-monospace, monospace; }
.tree :is(p, summary) { padding: 2px 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.tree p { padding-left: 13px; }
.tree summary { cursor: pointer; }
.tree details > div { margin-left: 13px; }
.key { margin-right: 8px; color: #9db8ff; }
summary .value { color: #b3abdc; }

@media (pointer: coarse) {
  .bar :is(button, select), input { min-height: 36px; }
  .tree :is(p, summary) { padding-block: 6px; }
}
@media (max-width: 600px) {
  /* The lower part is left to the game's touch controls. */
  .panel { max-height: 62dvh; }
  #body { padding-inline: 10px; }
  [role=tab] { flex: auto; padding: 0 4px; font-size: 12px; }
  .links :is(th, td) { padding-inline: 3px; font-size: 11.5px; }
}
`;
