// The recording page. The server judges and keeps everything, and answers with its whole `state`.
// What the server or the user wrote reaches the page only through textContent.

import {Microphone} from './microphone.js';

const ROOM_SECONDS = 3;
const MAX_TAKE_SECONDS = 30;
// A take begins after the click of the key, and runs on a little, since people press as they say the last word.
const CLICK_SECONDS = 0.15;
const TAIL_SECONDS = 0.4;
const GOOD_SPEECH_SECONDS = 480;

// A few words for the list of takes, and a sentence with the remedy.
const FAULTS = {
  silent: ['silent', 'Nothing could be heard. Check that the right microphone is chosen, and is not muted.'],
  too_short: ['too short', 'That was too short. Press once, read the sentence, and then press again.'],
  too_long: ['too long', 'That was too long. Read only this sentence, and then stop.'],
  clipped: ['clipped', 'It was too loud, and clipped. Move back a little, or turn the microphone down.'],
  quiet: ['too quiet', 'It was too quiet. Move closer, or turn the microphone up.'],
  cut_off: ['cut off', 'It was cut off. Leave a moment of silence before and after you speak.'],
  new_noise: ['noisy', 'It was noisy, more than when the room was measured. Wait for the noise to pass.'],
  noise: ['some noise', 'The room can be heard behind your voice. Moving closer to the microphone will help.'],
  mismatch: ['other words', 'It does not sound like this sentence. Read it exactly as it is written.'],
};
const ROOMS = {
  quiet: ['good', 'Your room is quiet. Press Record, read the sentence, and press again.'],
  noisy: ['wait', 'Your room is noisy. You can record, but closing a window or turning off a fan will give a better voice.'],
  hum: ['wait', 'There is an electrical hum. You can record, but try moving the microphone away from chargers and lamps.'],
  dead: ['bad', 'The microphone gives no sound at all. It may be muted, or another may be chosen under “Microphone and playback”.'],
};
const MICROPHONE_ERRORS = {
  NotAllowedError: 'The browser may not use the microphone. Allow that beside the address bar, and try again.',
  NotFoundError: 'No microphone was found. Connect one, and try again.',
  NotReadableError: 'The microphone cannot be opened. Close other programs that use it, and try again.',
};

const byId = id => document.getElementById(id);
let state = null;
let place = 0;  // The index in the script of the sentence on show.
let microphone = null;  // A promise of it.
let voicesBefore = 0;  // How many there were when training began.
let roomDb = '';
let activity = '';  // Or 'measuring', 'recording', 'stopping', 'cancelling' or 'saving'.
const isRecording = () => activity === 'recording' || activity === 'stopping';

// A live region is read out whenever it is written to, so it is written only when it changes.
function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function say(id, tone, text) {
  byId(id).className = `message ${tone}`;
  write(id, text);
}

// A button that is `disabled` would lose the keyboard's focus.
const allow = (id, isAllowed) => byId(id).setAttribute('aria-disabled', !isAllowed);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const duration = seconds =>
    seconds < 59.5 ? counted(Math.round(seconds), 'second') : counted(Math.round(seconds / 60), 'minute');
const pause = seconds => new Promise(done => setTimeout(done, 1000 * seconds));

/** Shows what goes wrong in `action` in the message with this id. */
function reporting(id, action) {
  return async event => {
    if (event.type === 'submit') event.preventDefault();
    if (event.currentTarget.getAttribute('aria-disabled') === 'true') return;
    try {
      await action(event);
    } catch (error) {
      say(id, 'bad', MICROPHONE_ERRORS[error.name] ?? error.message);
    }
  };
}

async function post(path, body = {}) {
  const options = body instanceof Blob ? {body, headers: {'Content-Type': 'audio/wav'}} :
                                         {body: JSON.stringify(body), headers: {'Content-Type': 'application/json'}};
  const response = await fetch(path, {method: 'POST', ...options}).catch(() => {
    throw new Error('The program does not answer. Run “tacodca record” again, and this page will carry on.');
  });
  if (response.ok) return response;
  const {message} = (await response.json()).error;
  throw Object.assign(new Error(`That did not work: ${message}.`), {status: response.status});
}

async function update(path, body) {
  const answer = await (await post(path, body)).json();
  const hasEnded = state?.training.running && !answer.training.running;
  if (!state?.training.running) voicesBefore = answer.voices.length;
  state = answer;
  if (state.training.error) {
    const remedy = state.training.error.includes('not fit to use') ? ' Record more sentences, and try again.' : '';
    say('outcome', 'bad', `No voice came of this training: ${state.training.error}. Your recordings are safe.${remedy}`);
  } else if (hasEnded && state.voices.length > voicesBefore) {
    say('outcome', 'good', 'Your voice is ready. Type something below, and listen.');
  } else if (hasEnded) {
    say('outcome', '', 'Training has stopped, and what it has learnt so far is saved.');
  }
  show();
}

async function play(player, path, body) {
  const sound = await (await post(path, body)).blob();
  if (isRecording()) return;
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(sound);
  player.play().catch(() => {});  // The next take interrupts it.
}

// ---- What is on show

const keptTakes = () => state.takes.filter(take => take.kept);

/** The first sentence without a kept take from `from` on, round the end; -1 if there is none. */
function nextUnread(from) {
  const read = new Set(keptTakes().map(take => take.text));
  const isUnread = text => !read.has(text);
  const later = state.script.findIndex((text, index) => index >= from && isUnread(text));
  return later >= 0 ? later : state.script.findIndex(isUnread);
}

function takeRow({id}, index) {
  const row = byId('take').content.firstElementChild.cloneNode(true);
  const [, button, {control}] = row.children;
  row.dataset.take = id;
  button.ariaLabel = `Play take ${index + 1}`;
  button.onclick = reporting('verdict', () => play(byId('player'), 'sound', {take: id}));
  control.ariaLabel = `Use it: take ${index + 1}`;
  control.onchange = reporting('verdict', () => update('keep', {take: id, kept: control.checked}));
  return row;
}

function showTakes() {
  const takes = state.takes.filter(take => take.text === state.script[place]);
  const rows = byId('takes').children;
  // The rows are made anew only for other takes, so that the focus stays on them.
  if (takes.map(take => take.id).join() !== [...rows].map(row => row.dataset.take).join())
    byId('takes').replaceChildren(...takes.map(takeRow));
  takes.forEach(({faults, kept}, index) => {
    const remarks = faults.map(fault => FAULTS[fault][0]).join(', ') || 'good';
    rows[index].firstElementChild.textContent = `Take ${index + 1}: ${remarks}`;
    rows[index].querySelector('input').checked = kept;
  });
}

function showTraining(count, seconds) {
  const {running, stopping, resumes, share, seconds_left: left} = state.training;
  const missing = state.min_takes - count;
  write('advice',
      running ? 'Your voice is being made. You may record on, or close this page, while the program runs.' :
      missing > 0 ? `Record ${counted(missing, 'more sentence')}, and you can make a first voice.` :
      seconds < GOOD_SPEECH_SECONDS ? 'You can make a voice now. More sentences will make it more like you.' :
                                      'You have recorded enough for a good voice.');
  const start = resumes ? 'Go on making my voice' : state.voices.length > 0 ? 'Make another voice' : 'Make my voice';
  write('train', stopping ? 'Stopping…' : running ? 'Stop training' : start);
  allow('train', running ? !stopping : missing <= 0);
  byId('train').classList.toggle('main', !running && missing <= 0 && state.voices.length === 0);
  byId('training').hidden = !running;
  byId('trained').value = share;
  write('time-left', left === null ? 'Getting ready…' :
      `${Math.floor(100 * share)}% done, with ${left < 60 ? 'under a minute' : `about ${duration(left)}`} left`);
}

function showVoices() {
  byId('trial').hidden = state.voices.length === 0;
  if (byId('voice').length !== state.voices.length) {
    byId('voice').replaceChildren(...state.voices.map(
        ({number, takes}) => new Option(`Voice ${number}, from ${counted(takes, 'sentence')}`, number)));
  }
  write('file', state.voices[byId('voice').selectedIndex]?.file ?? '');
}

function show() {
  const kept = keptTakes();
  const seconds = kept.reduce((sum, take) => sum + take.seconds, 0);
  place = Math.max(0, Math.min(place, state.script.length - 1));
  write('folder', state.folder);
  byId('welcome').hidden = microphone !== null;
  byId('booth').hidden = microphone === null;
  byId('making').hidden = microphone === null && state.takes.length === 0;
  byId('booth').classList.toggle('recording', isRecording());
  write('place', `Sentence ${place + 1} of ${state.script.length}`);
  write('tally', `${kept.length} recorded, ${duration(seconds)} of speech`);
  Object.assign(byId('recorded'), {max: state.script.length, value: kept.length});
  write('sentence', state.script[place]);
  byId('sentence').lang = state.language;
  showTakes();
  const label = {measuring: 'Listening…', saving: 'Saving…'}[activity];
  write('record', label ?? (isRecording() ? 'Stop' : byId('takes').children.length > 0 ? 'Retake' : 'Record'));
  allow('record', !activity || activity === 'recording');
  allow('previous', !activity && place > 0);
  allow('next', !activity && place < state.script.length - 1);
  allow('measure', !activity);
  byId('input').disabled = isRecording() || activity === 'measuring';
  showTraining(kept.length, seconds);
  showVoices();
}

function showPeak(peak) {
  byId('level').style.width = `${Math.max(0, 100 + 20 * Math.log10(peak) * 100 / 60)}%`;
  byId('level').classList.toggle('bad', peak > 0.98);
}

// ---- Recording

async function during(name, action) {
  activity = name;
  for (const player of document.querySelectorAll('audio')) player.pause();
  show();
  try {
    await action();
  } finally {
    activity = '';
    show();
  }
}

async function openMicrophone() {
  (await microphone?.catch(() => null))?.close();
  const opened = await Microphone.open(byId('input').value, showPeak);
  const inputs = (await navigator.mediaDevices.enumerateDevices()).filter(device => device.kind === 'audioinput');
  const chosen = opened.track.getSettings().deviceId;
  byId('input').replaceChildren(...inputs.map(({label, deviceId}) => new Option(label, deviceId, false, deviceId === chosen)));
  return opened;
}

const measureRoom = () => during('measuring', async () => {
  say('verdict', '', 'Listening to your room. Please keep still for three seconds.');
  const wav = await (await microphone).record(0.5, seconds => seconds >= ROOM_SECONDS);
  const room = await (await post('room', wav)).json();
  roomDb = room.verdict === 'dead' ? '' : room.level_db;
  say('verdict', ...ROOMS[room.verdict]);
});

/**
 * Tries until the server has the take, or refuses it for good. Meanwhile the take is also in the browser's
 * storage, from where the next visit sends it.
 */
async function deliver(path, wav) {
  const outbox = await caches.open(state.folder).catch(() => null);
  await outbox?.put(path, new Response(wav)).catch(() => null);
  for (;; await pause(1)) {
    const error = await update(path, wav).catch(error => error);
    if (error && ![413, 422].includes(error.status)) {
      write('trouble', `${error.message} Your take is safe in this browser until then.`);
      continue;
    }
    await outbox?.delete(path);
    write('trouble', '');
    if (error) throw error;
    return state.takes.find(take => take.id === state.take);
  }
}

const recordTake = () => during('recording', async () => {
  const text = state.script[place];
  let end = MAX_TAKE_SECONDS;
  say('verdict', '', '');
  const wav = await (await microphone).record(CLICK_SECONDS, seconds => {
    byId('record').dataset.seconds = seconds;
    if (activity === 'stopping') end = Math.min(end, seconds + TAIL_SECONDS);
    return seconds >= end || activity === 'cancelling';
  });
  if (activity === 'cancelling') return say('verdict', '', 'That take was cancelled.');
  activity = 'saving';
  show();
  const query = new URLSearchParams({folder: state.folder, text, room_db: roomDb, time: Date.now()});
  const {id, faults, kept} = await deliver(`take?${query}`, wav);
  const remarks = faults.map(fault => FAULTS[fault][1]);
  if (kept) {
    const next = nextUnread(place + 1);
    const ending = next < 0 ? ['That was the last one, so you can make your voice.'] : [];
    say('verdict', faults.length > 0 ? 'wait' : 'good', [`Sentence ${place + 1} is saved.`, ...remarks, ...ending].join(' '));
    if (next >= 0) place = next;
  } else {
    say('verdict', 'bad', [...remarks, 'Retake it, or tick “Use it” if it sounds right to you.'].join(' '));
  }
  if (byId('playback').checked) await play(byId('player'), 'sound', {take: id});
});

function move(step) {
  place += step;
  say('verdict', '', '');
  show();
}

byId('welcome').onsubmit = async event => {
  event.preventDefault();
  if (byId('begin').getAttribute('aria-disabled') === 'true') return;
  allow('begin', false);
  try {
    await update('consent');
    microphone = Promise.resolve(await openMicrophone());
    write('trouble', '');
    show();
    byId('record').focus();
    await measureRoom();
  } catch (error) {
    write('trouble', MICROPHONE_ERRORS[error.name] ?? error.message);
  }
  allow('begin', true);
};
byId('input').onchange = reporting('verdict', () => {
  roomDb = '';
  say('verdict', '', 'Please measure the room again with this microphone.');
  microphone = openMicrophone();
  return microphone;
});
byId('measure').onclick = reporting('verdict', measureRoom);
byId('record').onclick = reporting('verdict', () => {
  if (!activity) return recordTake();
  if (activity === 'recording') activity = 'stopping';
});
byId('previous').onclick = reporting('verdict', () => move(-1));
byId('next').onclick = reporting('verdict', () => move(1));

// After a click of the mouse, Space should record, and not press the same control again.
document.onclick = ({detail, target}) => {
  if (detail > 0 && target.closest('#booth, #train') && !target.closest('.row label'))
    byId('record').focus({preventScroll: true});
};
document.onkeydown = event => {
  const {key, target} = event;
  if (byId('booth').hidden || event.altKey || event.ctrlKey || event.metaKey || target.closest('#trial, select')) return;
  if (key === 'Escape' && isRecording()) activity = 'cancelling';
  const id = {ArrowLeft: 'previous', ArrowRight: 'next', ' ': target === document.body && 'record'}[key];
  if (!id) return;
  event.preventDefault();
  if (!event.repeat || id !== 'record') byId(id).click();
};
window.onbeforeunload = event => {
  if (isRecording()) event.preventDefault();
};

// ---- Training, and the voice

byId('train').onclick = reporting('outcome', () => {
  say('outcome', '', state.training.running ? '' : 'Training has begun.');
  return update(state.training.running ? 'stop' : 'train');
});
byId('voice').onchange = showVoices;
byId('trial').onsubmit = reporting('outcome', async () => {
  say('outcome', '', '');
  await play(byId('speech'), 'speak', {voice: byId('voice').value, text: byId('text').value});
  byId('speech').hidden = false;
});
byId('download').onclick = reporting('outcome', async () => {
  const voice = byId('voice').value;
  const href = URL.createObjectURL(await (await post('voice', {voice})).blob());
  Object.assign(document.createElement('a'), {href, download: `my-voice-${voice}.safetensors`}).click();
});

async function start() {
  await update('state');
  byId('consent').checked = state.consent;
  const isEnglish = state.language.startsWith('en');
  byId('text').value = isEnglish ? 'Hello! This is my new voice. How do you like it?' : state.script.at(-1);
  const outbox = await caches.open(state.folder).catch(() => null);
  for (const request of await outbox?.keys() ?? []) await deliver(request.url, await (await outbox.match(request)).blob());
  place = nextUnread(0);
  show();
}

await start().catch(error => write('trouble', error.message));
for (;; await pause(1)) {
  if (!state?.training.running || activity) continue;
  await update('state').then(() => write('trouble', ''), error => write('trouble', error.message));
}
