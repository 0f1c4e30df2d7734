// Figures and names as people read them.

const NONE = '–';
const whole = new Intl.NumberFormat('en', {maximumFractionDigits: 0});
const rounded = new Intl.NumberFormat('en', {maximumSignificantDigits: 3});
const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});

export const count = value => value == null ? NONE : whole.format(value);

export const brief = value => compact.format(value);

export function rate(value) {
  return value > 0 && value < 10 ? value.toFixed(1) : count(value);
}

export function size(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  const unit = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${rounded.format(bytes / 1024 ** unit)} ${units[unit]}`;
}

export function age(seconds) {
  const [length, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']]
      .find(([length]) => seconds >= 2 * length) ?? [1, 's'];
  return `${(seconds / length).toFixed(seconds < 10 * length ? 1 : 0)} ${unit}`;
}

export function instant(seconds) {
  if (seconds == null) {
    return NONE;
  }
  return seconds < 1e-3 ? `${count(seconds * 1e6)} µs` : `${rounded.format(seconds * 1e3)} ms`;
}

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

// Spells out what would be invisible, or would turn the text around it.
export function plain(name) {
  return name.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu,
      each => '\\u' + each.codePointAt(0).toString(16).padStart(4, '0'));
}
