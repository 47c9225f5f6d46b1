'use strict';

// What the server or the user wrote reaches the page only through textContent.
const byId = id => document.getElementById(id);
const sound = byId('sound');
let sentences = [];
let speaking = null;  // The AbortController of the request under way.

function report(message, bad = false) {
  byId('status').textContent = message;
  byId('status').classList.toggle('bad', bad);
}

async function ask(path, options = {}) {
  const headers = {'Content-Type': 'application/json'};
  if (byId('key').value) headers.Authorization = `Bearer ${byId('key').value}`;
  const response = await fetch(path, {...options, headers});
  if (response.ok) return response;
  if (response.status !== 401) throw new Error((await response.json()).error.message);
  byId('key-label').hidden = false;
  throw new Error(byId('key').value ? 'That is not the API key.' : 'This server needs its API key.');
}

async function listVoices() {
  try {
    const {voices} = await (await ask('v1/audio/voices')).json();
    byId('voice').replaceChildren(...voices.map(voice => new Option(voice.name, voice.id)));
    if (!speaking) report('');
  } catch (error) {
    report(error.message, true);
  }
}

async function* serverSentEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let held = '';
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const events = (held + part.value).split('\n\n');
    held = events.pop();
    for (const event of events) yield JSON.parse(event.slice('data: '.length));
  }
}

// A streamed WAV leaves its two lengths open, and a player needs them to seek.
function wavFile(parts) {
  const bytes = parts.reduce((sum, part) => sum + part.length, 0);
  const header = new DataView(parts[0].buffer);
  header.setUint32(4, bytes - 8, true);
  header.setUint32(40, bytes - 44, true);
  return new Blob(parts, {type: 'audio/wav'});
}

function playFrom(seconds) {
  if (speaking || byId('player').hidden) return;
  sound.currentTime = seconds;
  sound.play().catch(error => error.name === 'NotAllowedError' && report('Press play to listen.'));
}

// A pixel for each step and token, with the first token at the bottom.
function drawAlignment(canvas, {steps, tokens, weights}) {
  canvas.width = steps;
  canvas.height = tokens.length;
  const pen = canvas.getContext('2d');
  pen.fillStyle = getComputedStyle(canvas).color;
  for (const [step, token, weight] of weights) {
    pen.globalAlpha = Math.min(1, weight);
    pen.fillRect(step, tokens.length - 1 - token, 1, 1);
  }
}

function showSentence(sentence) {
  const {text, start, end, stopped, tokens} = sentence;
  const figure = byId('sentence').content.firstElementChild.cloneNode(true);
  const [caption, plot, note] = figure.children;
  const [canvas, playhead] = plot.children;
  byId('sentences').append(figure);

  const words = sentence.words.map(word => {
    const span = document.createElement('span');
    span.textContent = word.word;
    span.onclick = () => playFrom(word.start);
    caption.append(span, ' ');
    return {...word, span};
  });
  drawAlignment(canvas, sentence);
  canvas.setAttribute('aria-label', `The alignment of: ${text}`);
  const shareAt = (offset, size) => Math.min(Math.max(offset / size, 0), 0.9999);
  canvas.onclick = event => playFrom(start + (end - start) * shareAt(event.offsetX, canvas.clientWidth));
  canvas.onmousemove = event => {
    canvas.title = tokens[tokens.length - 1 - Math.floor(tokens.length * shareAt(event.offsetY, canvas.clientHeight))];
  };
  note.textContent = `Attention on ${tokens.length} tokens (upward), from ${start.toFixed(2)} to ${end.toFixed(2)} s.` +
      (stopped ? '' : ' The voice did not stop, and was cut off.');
  note.classList.toggle('bad', !stopped);
  sentences.push({start, end, words, playhead});
}

function followSound() {
  const now = sound.currentTime;
  const within = ({start, end}) => start <= now && now < end && !sound.ended;
  for (const sentence of sentences) {
    if (sentence.playhead.hidden && !within(sentence)) continue;
    sentence.playhead.hidden = !within(sentence);
    sentence.playhead.style.left = `${100 * (now - sentence.start) / (sentence.end - sentence.start)}%`;
    for (const word of sentence.words) word.span.classList.toggle('now', within(sentence) && within(word));
  }
}

async function receiveSpeech(signal) {
  const body = JSON.stringify({
    input: byId('text').value, voice: byId('voice').value, speed: byId('speed').valueAsNumber,
    response_format: 'wav', stream_format: 'sse', alignment: true,
  });
  const parts = [];
  for await (const event of serverSentEvents(await ask('v1/audio/speech', {method: 'POST', body, signal}))) {
    signal.throwIfAborted();
    if (event.type === 'speech.audio.delta') parts.push(Uint8Array.from(atob(event.audio), c => c.charCodeAt(0)));
    if (event.type === 'speech.audio.done') return wavFile(parts);
    if (event.type === 'speech.alignment') {
      showSentence(event);
      report(`Speaking: ${event.end.toFixed(0)} s so far.`);
    }
  }
  throw new Error('The server broke off. Try again.');
}

async function speak() {
  speaking?.abort();
  const request = new AbortController();
  speaking = request;
  sound.pause();
  sentences = [];
  byId('sentences').replaceChildren();
  byId('player').hidden = true;
  byId('stop').hidden = false;
  report('Speaking.');
  const outcome = await receiveSpeech(request.signal).catch(error => error);
  if (speaking !== request) return;
  speaking = null;
  byId('stop').hidden = true;
  if (request.signal.aborted) return report('Stopped.');
  if (outcome instanceof TypeError) return report('The server does not answer. Is it still running?', true);
  if (outcome instanceof Error) return report(outcome.message, true);
  URL.revokeObjectURL(sound.src);
  sound.src = byId('save').href = URL.createObjectURL(outcome);
  byId('player').hidden = false;
  report('');
  playFrom(0);
}

byId('form').onsubmit = event => {
  event.preventDefault();
  speak();
};
byId('text').onkeydown = event => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) byId('form').requestSubmit();
};
byId('stop').onclick = () => speaking?.abort();
byId('key').onchange = listVoices;
sound.onseeked = sound.onended = followSound;
sound.onplay = function everyFrame() {
  followSound();
  if (!sound.paused) requestAnimationFrame(everyFrame);
};
listVoices();
