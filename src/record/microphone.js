// The microphone, with none of the processing that a browser applies for calls, and no lossy codec.

/** A WAV file of 24 bits, which holds all that a microphone's converter gives. */
function wavOf(blocks, rate) {
  const size = 3 * blocks.reduce((sum, block) => sum + block.length, 0);
  const data = new DataView(new ArrayBuffer(size));
  let offset = 0;
  for (const block of blocks) {
    for (const sample of block) {
      const value = Math.max(-0x800000, Math.min(0x7fffff, Math.round(sample * 0x800000)));
      data.setUint8(offset, value);
      data.setInt16(offset + 1, value >> 8, true);
      offset += 3;
    }
  }
  return new Blob([
    'RIFF', Uint32Array.of(36 + size), 'WAVEfmt ', Uint32Array.of(16), Uint16Array.of(1, 1),
    Uint32Array.of(rate, 3 * rate), Uint16Array.of(3, 24), 'data', Uint32Array.of(size), data,
  ], {type: 'audio/wav'});
}

export class Microphone {
  #listener = null;

  /** `onPeak` gets the peak of each block of samples. An empty `deviceId` is the system's choice. */
  static async open(deviceId, onPeak) {
    const stream = await navigator.mediaDevices.getUserMedia({audio: {
      echoCancellation: false, noiseSuppression: false, autoGainControl: false, voiceIsolation: false,
      deviceId: deviceId ? {exact: deviceId} : undefined,
    }});
    const [track] = stream.getAudioTracks();
    // At the device's own rate the browser does not resample, which would round off clipped peaks.
    const context = new AudioContext({sampleRate: track.getSettings().sampleRate, latencyHint: 'playback'});
    await context.audioWorklet.addModule('capture.js');
    const capture = new AudioWorkletNode(context, 'capture', {channelCount: 1, channelCountMode: 'explicit'});
    context.createMediaStreamSource(stream).connect(capture).connect(context.destination);
    const microphone = Object.assign(new Microphone(), {track, context});
    capture.port.onmessage = ({data}) => {
      onPeak(data.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0));
      microphone.#listener?.(data);
    };
    return microphone;
  }

  close() {
    this.track.stop();
    this.context.close();
  }

  /** Records until `isOver(seconds)`, and gives the sound from `skipSeconds` on. Fails if the device goes. */
  record(skipSeconds, isOver) {
    return new Promise((resolve, reject) => {
      const blocks = [];
      let seconds = 0;
      this.track.onended = () => {
        this.#listener = null;
        reject(new Error('The microphone was disconnected. Connect it again, and reload the page.'));
      };
      if (this.track.readyState === 'ended') return this.track.onended();
      this.#listener = block => {
        seconds += block.length / this.context.sampleRate;
        if (seconds > skipSeconds) blocks.push(block);
        if (!isOver(seconds)) return;
        this.#listener = null;
        resolve(wavOf(blocks, this.context.sampleRate));
      };
      this.context.resume();
    });
  }
}
