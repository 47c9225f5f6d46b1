// The page, section by section.

const VERDICT_TONES = new Map([['aligned', 'good'], ['aligning', 'wait'], ['not aligned', 'wait']]);

/** A clip through the run's vocoder; or a test sentence, or else a held-out clip, as the latest voice says it. */
function firstSound({latest: {samples, worst}, vocoder}) {
  const vocoded = vocoder?.best && vocoder.samples.find(({file}) => file);
  if (vocoded) return player(`${vocoded.text} (teacher-forced, through the vocoder)`, vocoded.file);
  const sample = samples.find(({url}) => url);
  if (sample) return player(sample.text, sample.url, sample.file);
  const clip = worst.findLast(({file_url}) => file_url);
  return clip && player(clip.written || clip.text, clip.file_url, clip.file);
}

/** The verdict on the finished voice, and that voice saying a new sentence beside a recording of its speaker. */
function outcomeCard({unfit, text, file, file_url, recording_text, recording, recording_url}) {
  return [
    html('div', {class: `verdict ${unfit ? 'bad' : 'good'}`}, unfit ? 'not fit to use' : 'fit to use'),
    unfit && html('p', {}, `The voice is not fit to use: ${unfit}.`),
    html('div', {class: 'samples'}, player(`The finished voice, which is synthetic: ${text}`, file_url, file),
        player(`A recording of the speaker: ${recording_text}`, recording_url, recording)),
  ];
}

function verdictCard(run) {
  const latest = run.latest;
  const figures = [
    ['Steps', whole(Math.max(run.last_step, latest?.step ?? 0))],
    ['Skipped steps', whole(run.skipped.reduce((sum, [, , count]) => sum + count, 0))],
    ['Rollbacks', whole(run.rollbacks.length)],
    ['Best voice', run.best ? `step ${whole(run.best.step)}` : '–'],
    ['Held-out loss', decimal(latest?.loss)],
    ['MCD, dB', decimal(latest?.mcd_dtw)],
    ['Clips that stop', percent(latest?.stop_rate)],
    ['Within one token', percent(latest?.within_one_token)],
    ['Frames a second', whole(latest?.frames_per_second)],
  ].filter(([, value]) => value !== '–');
  return [
    run.outcome ? outcomeCard(run.outcome) : latest ? [
      html('div', {class: `verdict ${VERDICT_TONES.get(latest.verdict) ?? 'bad'}`}, latest.verdict),
      note(`At step ${whole(latest.step)}`, latest.clips > 0 && `, on ${whole(latest.clips)} clips`),
      firstSound(run),
      latest.reasons.length > 0 && html('ul', {}, latest.reasons.map(reason => html('li', {}, reason))),
      latest.likely_causes && html('p', {}, html('b', {}, 'Likely causes: '), latest.likely_causes),
    ] : html('div', {class: 'verdict wait'}, 'Not evaluated yet'),
    html('dl', {}, figures.map(([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value)))),
  ];
}

/** One slider moves all runs, each to its picture nearest to the step. */
function alignmentSection() {
  const steps = [...new Set(runs.flatMap(run => run.pictures.map(picture => picture.step)))].sort((a, b) => a - b);
  if (steps.length === 0) return note('No alignment has been drawn yet.');
  const frames = [];
  const cards = runCards(run => {
    if (run.pictures.length === 0) return note('No alignment has been drawn yet.');
    const frame = {run, caption: note(), image: html('img', {})};
    frames.push(frame);
    return [frame.caption, frame.image];
  });
  const label = html('label', {for: 'picture-step'});
  const slider = html('input', {id: 'picture-step', type: 'range', min: 0, max: steps.length - 1, value: steps.length - 1});
  const show = () => {
    const step = steps[slider.value];
    label.textContent = `Step ${whole(step)}`;
    slider.setAttribute('aria-valuetext', label.textContent);
    for (const {run, caption, image} of frames) {
      const picture = nearest(run.pictures, each => each.step, step);
      caption.textContent = [`Step ${whole(picture.step)}`, picture.verdict].filter(Boolean).join(': ');
      image.alt = `Attention of ${run.name} over tokens and time, at step ${whole(picture.step)}`;
      image.src = picture.url;
    }
  };
  slider.addEventListener('input', show);
  show();
  return [html('div', {class: 'card slider'}, label, slider), cards];
}

function audioCard({latest, best}) {
  const group = (title, evaluation) => evaluation?.samples.length > 0 && [
    html('h4', {}, `${title}, step ${whole(evaluation.step)}`),
    html('div', {class: 'samples'}, evaluation.samples.map(({text, file, url}) => player(text, url, file))),
  ];
  const groups = [group(best?.step === latest?.step ? 'Latest and best' : 'Latest', latest), group('Best voice', best)];
  return groups.some(Boolean) ? groups : note('No audio yet. Each evaluation speaks train.test_sentences.');
}

function worstClip(clip) {
  const words = clip.written || clip.text;
  const sounds = [['Voice', clip.file_url, clip.file], ['Recording', clip.recording_url, clip.recording]]
      .filter(([, , file]) => file).map(([name, url, file]) => player(name, url, file, `${name}: ${words}`));
  return [
    html('div', {dir: 'auto'}, words),
    clip.text?.toLowerCase() !== words?.toLowerCase() && html('div', {class: 'note', dir: 'auto'}, clip.text),
    html('div', {class: 'note'}, html('bdi', {}, clip.id), clip.stopped === false && html('b', {class: 'bad'}, ' · did not stop')),
    sounds.length > 0 && html('div', {class: 'samples'}, sounds),
  ];
}

function vocoderCard({vocoder}) {
  if (!vocoder) return note('No vocoder has been validated yet.');
  const sounds = [['recording', 'The recording'], ['griffin_lim', 'Griffin-Lim'], ['file', 'The vocoder']];
  return [
    html('div', {class: `verdict ${vocoder.best ? 'good' : 'wait'}`}, vocoder.best ? 'In use' : 'Not yet better than Griffin-Lim'),
    note(`At step ${whole(vocoder.step)}, from the voice's teacher-forced mels of ${whole(vocoder.clips)} clips`),
    table(['From the recordings', 'Spectral distance', 'Pitch errors'], [
      ['Griffin-Lim', decimal(vocoder.griffin_lim_spectral_distance), percent(vocoder.griffin_lim_pitch_errors)],
      ['The vocoder', decimal(vocoder.spectral_distance), percent(vocoder.pitch_errors)],
    ]),
    vocoder.samples.map(sample => [
      html('h4', {dir: 'auto'}, sample.text),
      html('div', {class: 'samples'}, sounds.map(([key, title]) => html('figure', {},
          html('figcaption', {}, title),
          sample[key] ? html('audio', {controls: '', src: sample[key], 'aria-label': `${title}: ${sample.text}`}) :
                        note('Left out (missing or too large).')))),
    ]),
  ];
}

function worstClipsCard({latest}) {
  if (!latest?.worst.length) return note('No clips are listed yet.');
  return [
    table([`Clip, at step ${whole(latest.step)}`, 'MCD', 'Skips', 'Repeats'],
        latest.worst.map(clip => [worstClip(clip), decimal(clip.mcd_dtw), whole(clip.skips), whole(clip.repeats)])),
    latest.worst.every(clip => !clip.file) && note('This run saved no sound of these clips.'),
  ];
}

function speakersCard({latest}) {
  if (!latest?.speakers.length) return note('This run has one speaker.');
  return table([`Speaker, at step ${whole(latest.step)}`, 'Clips', 'Aligned', 'Loss', 'MCD', 'Skips', 'Repeats', 'Stop'],
      latest.speakers.map(own => [html('bdi', {}, own.name), whole(own.clips), own.aligned ? 'yes' : 'no', decimal(own.loss),
                                  decimal(own.mcd_dtw), whole(own.skips), whole(own.repeats), percent(own.stop_rate)]));
}

function historyCard({stages, rollbacks}) {
  const events = [
    ...stages.map(({step, r, batch_size}) => ({step, what: `Stage with r = ${r} and batches of ${batch_size}`})),
    ...rollbacks.map(({step, to_step, reason}) => ({
      step, what: [html('b', {class: 'bad'}, `Rolled back to step ${whole(to_step)}`), reason && `: ${reason}`],
    })),
  ].sort((a, b) => a.step - b.step);
  if (events.length === 0) return note('No step has been logged yet.');
  return table(['Event', 'Step'], events.map(({step, what}) => [what, whole(step)]));
}

/** A column for each run: the recipe keys on which they differ, and then the scores of their last validations. */
function comparisonSection() {
  const card = (title, ...content) => html('div', {class: 'card comparison', tabindex: 0}, html('h3', {}, title), content);
  const sideBySide = (heading, rows) => table([heading, ...runs.map(run => [swatch(run), run.name])], rows);
  const keys = runs[0].keys?.map(([key], index) => [key, ...runs.map(run => run.keys[index][1] || 'unknown')]);
  const scores = [
    ['verdict', verdict => verdict ?? '–'], ['step', whole], ['clips', whole], ['loss', decimal], ['text_gain', decimal],
    ['focus', decimal], ['read_in_order', percent], ['within_one_token', percent], ['mcd_dtw', decimal], ['skips', whole],
    ['repeats', whole], ['stop_rate', percent],
  ].filter(([name]) => runs.some(run => run.latest?.[name] !== undefined))
      .map(([name, format]) => [name, ...runs.map(run => format(run.latest?.[name]))]);
  return [
    card('Keys that differ', keys?.length > 0 ? sideBySide('Key', keys) :
        note(keys ? 'The recipes are the same.' : 'Fewer than two of these runs hold a checkpoint or a recipe.toml.')),
    card('Final scores', scores.length > 0 ? sideBySide('Held out', scores) : note('No run has been evaluated yet.')),
  ];
}

const SECTIONS = [
  ...runs.length > 1 ? [['comparison', 'Comparison', comparisonSection()]] : [],
  ['verdict', 'Verdict', runCards(verdictCard)],
  ['audio', 'Audio', runCards(audioCard)],
  ...runs.some(run => run.vocoder) ? [['vocoder', 'Vocoder', runCards(vocoderCard)]] : [],
  ...runs.some(run => run.latest?.speakers.length) ? [['speakers', 'Speakers', runCards(speakersCard)]] : [],
  ['worst', 'Worst clips', runCards(worstClipsCard)],
  ['curves', 'Curves', curvesSection()],
  ['history', 'Stages and rollbacks', runCards(historyCard)],
  ['alignment', 'Alignment', alignmentSection()],
];
const heading = runs.length === 1 ? runs[0].name : `${runs.length} runs`;
document.title = `${heading} · tacodca`;
document.body.append(
    html('header', {}, note('tacodca training report'), html('h1', {}, heading),
        html('nav', {}, SECTIONS.map(([id, title]) => html('a', {href: `#${id}`}, title)))),
    html('main', {}, SECTIONS.map(([id, title, content]) => html('section', {id}, html('h2', {}, title), content))));
// One sound at a time, so that a voice and its recording can be compared by clicking in turn.
document.addEventListener('play', event => {
  for (const audio of document.querySelectorAll('audio')) if (audio !== event.target) audio.pause();
}, true);
