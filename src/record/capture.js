// Runs on the browser's audio thread, and hands the page the microphone's samples untouched.

class Capture extends globalThis.AudioWorkletProcessor {
  block = new Float32Array(2048);
  filled = 0;

  process([[samples = []]]) {
    for (const sample of samples) {
      this.block[this.filled++] = sample;
      if (this.filled < this.block.length) continue;
      this.port.postMessage(this.block);
      this.filled = 0;
    }
    return true;
  }
}

globalThis.registerProcessor('capture', Capture);
