// Axes: from values to pixels, and where the ticks go.

/** About `count` multiples of 1, 2 or 5 times a power of ten. */
function linearTicks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const first = Math.ceil(low / gap - 1e-9);
  return Array.from({length: count + 1}, (_, index) => (first + index) * gap)
      .filter(tick => tick <= high + gap * 1e-9);
}

function logTicks(low, high, count, base) {
  const [from, to] = [low, high].map(value => Math.log(value) / Math.log(base));
  const powers = linearTicks(from, to, count).filter(Number.isInteger).map(power => base ** power);
  if (base === 2 || to - from > 2) return powers;
  const decades = [0, 1, 2].map(offset => 10 ** (Math.floor(from) + offset));
  const ticks = decades.flatMap(decade => [decade, 2 * decade, 5 * decade])
      .filter(tick => tick >= low && tick <= high);
  return ticks.length >= 3 ? ticks : linearTicks(low, high, count);
}

/** Maps [low, high] to [start, end] pixels, logarithmically if `base` is given. What lies outside is clamped. */
function makeScale(low, high, start, end, base) {
  if (low === high) [low, high] = low > 0 ? [low / 2, low * 2] : [low, low + 1];
  const [warp, unwarp] = base ? [Math.log, Math.exp] : [Number, Number];
  const span = warp(high) - warp(low);
  return {
    pixel(value) {
      const share = (warp(Math.min(Math.max(value, low), high)) - warp(low)) / span;
      return Math.round(10 * (start + share * (end - start))) / 10;
    },
    value: pixel => unwarp(warp(low) + span * (pixel - start) / (end - start)),
    ticks: count => base ? logTicks(low, high, count, base) : linearTicks(low, high, count),
  };
}

function tickText(value) {
  const size = Math.abs(value);
  const short = number => Number(number.toPrecision(4));
  if (size >= 1e9 || (size > 0 && size < 1e-3)) return short(value).toExponential();
  if (size >= 1e6) return `${short(value / 1e6)}M`;
  return size >= 1e3 ? `${short(value / 1e3)}k` : String(short(value));
}
