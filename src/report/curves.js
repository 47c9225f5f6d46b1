// Which charts there are. `log` is the base of a logarithmic axis; `include` is what a linear one must span.

const CHARTS = [
  {curve: 'loss', title: 'Training loss', note: 'Mel, stop and alignment losses, summed', log: 10},
  {curve: 'held_out/loss', title: 'Held-out loss', note: 'Teacher-forced; lower is better'},
  {curve: 'held_out/mcd_dtw', baseline: 'held_out/mcd_dtw_mean_frame', title: 'Distortion (MCD, dB)',
   note: 'Free-running; dotted: the mean frame alone', include: [0]},
  {curve: 'held_out/within_one_token', baseline: 'held_out/straight_line', title: 'Within one token',
   note: 'Of the reference times; dotted: a straight line', include: [1]},
  {curve: 'held_out/focus', title: 'Focus', note: 'How sharp attention is; higher is better', include: [0, 1]},
  {curve: 'held_out/read_in_order', title: 'Read in order', note: 'Share of clips with no skip or repeat', include: [0, 1]},
  {curve: 'held_out/text_gain', title: 'Text gain', note: 'Rise in loss when the words are wrong', include: [0]},
  {curve: 'held_out/distance_from_line', title: 'Distance from a line', note: 'Near 0, attention ignores the speech', include: [0]},
  {curve: 'held_out/stop_rate', title: 'Stop rate', note: 'Share of clips that end by themselves', include: [0, 1]},
  {curve: 'held_out/skips', title: 'Skips', note: 'Free-running, in all held-out clips', include: [0]},
  {curve: 'held_out/repeats', title: 'Repeats', note: 'Free-running, in all held-out clips', include: [0]},
  {curve: 'grad_norm', title: 'Gradient norm', note: 'Unscaled, before clipping', log: 10},
  {curve: 'loss_scale', title: 'Loss scale', note: 'Falls when FP16 gradients overflow', log: 2},
  {curve: 'learning_rate', title: 'Learning rate', note: 'Halved by each rollback', include: [0]},
  {curve: 'held_out/frames_per_second', title: 'Throughput', note: 'Mel frames trained on per second', include: [0]},
];

function curvesSection() {
  const ends = runs.flatMap(run => [run.last_step, run.latest?.step ?? 0]);
  const view = {lastStep: Math.max(2, ...ends), logSteps: false};
  const charts = CHARTS.filter(spec => runs.some(run => pointsOf(run, spec.curve).length > 0))
      .map(spec => new Chart(spec, view));
  if (charts.length === 0) return note('No step has been logged yet.');

  const logSteps = html('input', {type: 'checkbox'});
  logSteps.addEventListener('change', () => {
    view.logSteps = logSteps.checked;
    for (const chart of charts) chart.draw();
  });
  const key = (sign, tone, meaning) => html('span', {}, html('b', {class: tone, 'aria-hidden': true}, sign), ` ${meaning}`);
  const alarm = runs.length === 1 ? 'bad' : '';
  return [
    html('div', {class: 'legend'},
        runs.length > 1 && runs.map(run => html('span', {}, swatch(run), run.name)),
        key('―', 'good', 'the least for “aligned”'), key('┆', '', 'stage change'),
        key('▼', alarm, 'rollback'), key('╻', alarm, 'skipped step'),
        html('span', {}, 'shaded: lowest to highest'),
        html('label', {}, logSteps, ' logarithmic steps')),
    html('div', {class: 'cards charts'}, charts.map(chart => chart.card)),
  ];
}
