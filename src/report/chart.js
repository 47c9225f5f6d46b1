// One chart: a curve of every run, its marks, and a cursor for pointer and keyboard.

const CHART_HEIGHT = 190;
const PLOT = {left: 50, rightMargin: 12, top: 18, bottom: CHART_HEIGHT - 22};

function pointsOf(run, curve) {
  return (run.curves[curve] ?? [])
      .map(([first, last, mean, low, high]) => ({first, last, step: (first + last) / 2, mean, low, high}))
      .filter(point => Number.isFinite(point.mean));
}

class Chart {
  /** `spec` is a row of CHARTS. `view` is the {lastStep, logSteps} that all charts share. */
  constructor(spec, view) {
    this.spec = spec;
    this.view = view;
    this.threshold = runs[0].thresholds[spec.curve];
    this.series = runs
        .map(run => ({run, points: pointsOf(run, spec.curve), baseline: pointsOf(run, spec.baseline)}))
        .filter(series => series.points.length > 0);
    this.steps = [...new Set(this.series.flatMap(({points}) => points.map(point => point.step)))]
        .sort((a, b) => a - b);
    this.plot = svg('svg', {
      class: 'chart', tabindex: 0, role: 'slider', 'aria-label': `${spec.title}, by step`,
      'aria-valuemin': 0, 'aria-valuemax': view.lastStep,
    });
    this.cursor = svg('path', {});
    this.readout = html('div', {class: 'readout'});
    this.card = html('article', {class: 'card', 'data-curve': spec.curve},
        html('h3', {}, spec.title), note(spec.note), this.plot, this.readout);

    this.plot.addEventListener('keydown', event => this.press(event));
    this.plot.addEventListener('pointerdown', event => this.follow(event));
    this.plot.addEventListener('pointermove', event => this.follow(event));
    this.plot.addEventListener('pointerleave', event => event.pointerType === 'mouse' && this.select(null));
    this.plot.addEventListener('blur', () => this.select(null));
    new ResizeObserver(() => this.draw()).observe(this.plot);
  }

  valueScale() {
    const values = this.series.flatMap(({points, baseline}) => [...points, ...baseline])
        .flatMap(point => [point.low, point.high]);
    if (this.threshold) values.push(this.threshold);
    const base = values.some(value => value > 0) ? this.spec.log : undefined;
    const shown = base ? values.filter(value => value > 0) : [...values, ...(this.spec.include ?? [])];
    return makeScale(shown.reduce((a, b) => Math.min(a, b)), shown.reduce((a, b) => Math.max(a, b)),
        PLOT.bottom, PLOT.top, base);
  }

  draw() {
    const right = this.plot.getBoundingClientRect().width - PLOT.rightMargin;
    const {lastStep, logSteps} = this.view;
    this.x = makeScale(logSteps ? 1 : 0, lastStep, PLOT.left, right, logSteps ? 10 : undefined);
    this.y = this.valueScale();
    this.plot.replaceChildren(...[
      this.axes(right),
      this.threshold ? this.thresholdLine(right) : [],
      this.series.map(series => svg('g', {style: series.run.color}, this.marks(series.run), this.lines(series))),
      runs.length === 1 ? this.stageLabels(runs[0], right) : [],
      this.cursor,
    ].flat(Infinity));
    this.select(null);
  }

  axes(right) {
    return [
      this.y.ticks(5).map(tick => [
        svg('path', {class: 'grid', d: `M${PLOT.left},${this.y.pixel(tick)}H${right}`}),
        svg('text', {x: PLOT.left - 6, y: this.y.pixel(tick) + 4, 'text-anchor': 'end'}, tickText(tick)),
      ]),
      this.x.ticks(6).filter(Number.isInteger).map(tick =>
          svg('text', {x: this.x.pixel(tick), y: CHART_HEIGHT - 4, 'text-anchor': 'middle'}, tickText(tick))),
    ];
  }

  /** Labelled at the left, where a run that is learning has not reached it. */
  thresholdLine(right) {
    const y = this.y.pixel(this.threshold);
    return svg('g', {class: 'threshold good'},
        svg('path', {d: `M${PLOT.left},${y}H${right}`}),
        svg('text', {x: PLOT.left + 2, y: y < PLOT.top + 14 ? y + 12 : y - 4}, `needs ${this.threshold}`));
  }

  lines({points, baseline}) {
    const trace = (list, field) => list.map(point => `${this.x.pixel(point.step)},${this.y.pixel(point[field])}`);
    const outline = [...trace(points, 'high'), ...trace(points, 'low').reverse()];
    return [
      svg('path', {class: 'band', d: `M${outline.join(' ')}Z`}),
      baseline.length > 0 && svg('path', {class: 'baseline', d: `M${trace(baseline, 'mean').join(' ')}`}),
      svg('path', {class: 'mean', d: `M${trace(points, 'mean').join(' ')}`}),
      points.length <= 12 && svg('path', {class: 'dots', d: trace(points, 'mean').map(at => `M${at}h0`).join('')}),
    ];
  }

  /** A rollback is marked where training took up again: what followed the first time is not in the curves. */
  marks(run) {
    const mark = (kind, steps, shape) => svg('path', {
      class: kind === 'stage' || runs.length > 1 ? kind : `${kind} bad`,
      d: steps.filter(Number.isFinite).map(step => `M${this.x.pixel(step)},${shape}`).join(''),
    });
    return [
      mark('stage', run.stages.slice(1).map(stage => stage.step), `${PLOT.top}V${PLOT.bottom}`),
      mark('skip', run.skipped.flatMap(range => range.slice(0, 2)), `${PLOT.bottom + 2}v5`),
      mark('rollback', run.rollbacks.map(rollback => rollback.to_step), `${PLOT.bottom}V${PLOT.top + 7}l-4,-7h8l-4,7`),
    ];
  }

  /** Only where a stage is wide enough for its label. */
  stageLabels({stages}, right) {
    const edges = [...stages.map(stage => this.x.pixel(stage.step)), right + PLOT.rightMargin];
    return stages.flatMap((stage, index) => edges[index + 1] - edges[index] < 28 ? [] :
        svg('text', {x: edges[index], y: PLOT.top - 6}, `r ${stage.r}`));
  }

  follow(event) {
    const step = this.x.value(event.clientX - this.plot.getBoundingClientRect().left);
    this.select(this.steps.indexOf(nearest(this.steps, Number, step)));
  }

  press(event) {
    const last = this.steps.length - 1;
    const page = Math.ceil(last / 10);
    const move = {ArrowLeft: -1, ArrowRight: 1, PageDown: -page, PageUp: page, Home: -last, End: last}[event.key];
    if (move === undefined || event.altKey) return;
    event.preventDefault();
    this.select(Math.min(Math.max((this.selected ?? last) + move, 0), last));
  }

  /** Reads out the values at an index of `steps`; for null, the last value of each run. */
  select(index) {
    this.selected = index;
    const step = this.steps[index ?? this.steps.length - 1];
    const readings = this.series.map(({run, points}) => {
      const {first, last, mean, low, high} = nearest(points, point => point.step, step);
      const spread = low === high ? '' : ` (${decimal(low)} to ${decimal(high)})`;
      const text = first === last ? `${decimal(mean)} at step ${whole(first)}` :
          `${decimal(mean)}${spread} at ${whole(first)}–${whole(last)}`;
      return {run, text};
    });
    this.cursor.setAttribute('d', index === null ? '' : `M${this.x.pixel(step)},${PLOT.top}V${PLOT.bottom}`);
    this.readout.replaceChildren(...readings.map(({run, text}) => html('span', {title: run.name}, swatch(run), text)));
    this.plot.setAttribute('aria-valuenow', step);
    this.plot.setAttribute('aria-valuetext', readings.map(({run, text}) => `${run.name}: ${text}`).join('; '));
  }
}
