// Building blocks. Strings only ever become text nodes or attribute values, so no transcript is read as markup.

const runs = JSON.parse(document.getElementById('runs').textContent);
runs.forEach((run, index) => { run.color = `color: var(--run-${index % 8})`; });

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(child => child || child === 0));
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const note = (...children) => html('p', {class: 'note'}, children);
const swatch = run => html('span', {class: 'swatch', style: run.color});

function whole(value) {
  return Number.isFinite(value) ? Math.round(value).toLocaleString('en') : '–';
}

function decimal(value) {
  if (!Number.isFinite(value)) return '–';
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-3)) return Number(value.toPrecision(3)).toExponential();
  return size >= 1000 ? whole(value) : String(Number(value.toPrecision(3)));
}

function percent(share) {
  return Number.isFinite(share) ? `${decimal(100 * share)}%` : '–';
}

/** Sound with a caption, or why there is none. */
function player(caption, url, file, label = caption) {
  return html('figure', {}, html('figcaption', {dir: 'auto'}, caption),
      url ? html('audio', {controls: '', src: url, 'aria-label': label ?? file}) :
            note('Left out (missing, too large, or no WAV file in the run): ', file));
}

function table(headings, rows) {
  return html('table', {},
      html('thead', {}, html('tr', {}, headings.map(heading => html('th', {scope: 'col'}, heading)))),
      html('tbody', {}, rows.map(row => html('tr', {}, row.map(cell => html('td', {}, cell))))));
}

/** A card for each run, side by side. */
function runCards(contentOf) {
  return html('div', {class: 'cards'}, runs.map(run => html('article', {class: 'card'},
      runs.length > 1 && html('h3', {}, swatch(run), run.name), contentOf(run))));
}

function nearest(items, stepOf, step) {
  return items.reduce((a, b) => Math.abs(stepOf(b) - step) < Math.abs(stepOf(a) - step) ? b : a);
}
