// Line charts in SVG. A series has a style, and points of [millis, value]; a null value is a gap.

export const HISTORY_MILLIS = 120_000;

function shape(name, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', name);
  Object.entries(attributes).forEach(([key, value]) => made.setAttribute(key, value));
  made.append(...children);
  return made;
}

function line({points, style}, x, y) {
  const steps = points.map(([millis, value], i) => value == null ? ''
      : `${points[i - 1]?.[1] == null ? 'M' : 'L'}${x(millis).toFixed(1)} ${y(value).toFixed(1)}`);
  return shape('path', {class: `line ${style}`, d: steps.join('')});
}

const peak = series => Math.max(0, ...series.flatMap(each => each.points.map(point => point[1] ?? 0)));

// A round step, of which four reach the value.
function stepFor(value) {
  const power = 10 ** Math.floor(Math.log10(value / 4));
  return power * [1, 2, 2.5, 5, 10].find(factor => 4 * factor * power >= value);
}

// The time that the charts cover, which widens as history gathers.
export function period(first, now) {
  const span = [20_000, 60_000].find(each => now - first <= each) ?? HISTORY_MILLIS;
  return {now, span, share: millis => 1 - (now - millis) / span};
}

export function drawChart(svg, series, time, {least, label}) {
  const {width, height} = svg.getBoundingClientRect();
  const [left, right, top, bottom] = [48, width - 4, 8, height - 22];
  const step = stepFor(Math.max(least, peak(series)));
  const x = millis => left + time.share(millis) * (right - left);
  const y = value => bottom - value / (4 * step) * (bottom - top);
  const marks = [0, 1, 2, 3, 4].flatMap(i => {
    const ago = time.span * i / 4;
    const anchor = {0: 'end', 4: 'start'}[i] ?? 'middle';
    return [
      shape('path', {class: 'grid', d: `M${left} ${Math.round(y(i * step)) + 0.5}H${right}`}),
      shape('text', {x: left - 8, y: y(i * step) + 4, 'text-anchor': 'end'}, label(i * step)),
      shape('text', {x: x(time.now - ago), y: height - 4, 'text-anchor': anchor},
          i === 0 ? 'now' : `−${ago / 1000} s`),
    ];
  });
  svg.replaceChildren(...marks, ...series.map(each => line(each, x, y)).reverse());
}

export function sparkline(series, time, least) {
  const most = Math.max(least, peak(series));
  return shape('svg', {class: 'spark', viewBox: '0 0 96 20', 'aria-hidden': true},
      ...series.map(each => line(each, millis => 96 * time.share(millis), value => 19 - 18 * value / most)));
}

export function swatch(style) {
  return shape('svg', {viewBox: '0 0 24 8', 'aria-hidden': true},
      shape('path', {class: `line ${style}`, d: 'M0 4H24'}));
}
