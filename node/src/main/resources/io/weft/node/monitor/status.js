// Asks for the node's snapshot each second, and shows it. Names reach the page only as text nodes.

import {HISTORY_MILLIS, drawChart, period, sparkline, swatch} from './charts.js';
import {age, brief, count, instant, plain, plural, rate, size} from './format.js';
import {digestPartitions, partitionAlerts} from './partitions.js';
import {digestReplicas, replicaAlerts} from './replicas.js';

const REFRESH_MILLIS = 1000;
const PATIENCE_MILLIS = 6000;
const MOST_ALERTS = 3;
const MOST_PLACES = 4;

// A queue or named subscription counts as behind when a message has waited this long for its consumers.
const BEHIND_SECONDS = 5;

const STYLES = ['first', 'second', 'third', 'fourth'];
const STATES = {
  full: {word: 'Full', level: 'bad', rank: 0},
  behind: {word: 'Behind', level: 'bad', rank: 1},
  unread: {word: 'No consumer', level: 'warn', rank: 2},
  fine: {word: 'OK', level: 'good', rank: 3},
};

const byId = id => document.getElementById(id);
const sum = (rows, value) => rows.reduce((total, row) => total + (value(row) ?? 0), 0);
const inOrder = new Intl.Collator('en', {numeric: true}).compare;

let latest = null;
let histories = new Map();

function element(name, className, ...children) {
  const made = document.createElement(name);
  made.className = className;
  made.append(...children);
  return made;
}

const named = name => element('bdi', '', plain(name));

// Leaves alone what has not changed, so that a selection survives a refresh.
function fill(parent, children) {
  children.forEach((child, i) => {
    const old = parent.children[i];
    if (!old) {
      parent.append(child);
    } else if (old.tagName === 'TR' && old.className === child.className) {
      fill(old, [...child.children]);
    } else if (!old.isEqualNode(child)) {
      old.replaceWith(child);
    }
  });
  [...parent.children].slice(children.length).forEach(old => old.remove());
}

// Rates and history

function digest(now, before) {
  const earlier = before?.incarnation === now.incarnation && before.millis < now.millis ? before : null;
  const seconds = earlier && (now.millis - earlier.millis) / 1000;
  const past = earlier ? histories : new Map();
  histories = new Map();
  const track = (key, value) => {
    const points = (past.get(key) ?? []).filter(([millis]) => now.millis - millis <= HISTORY_MILLIS);
    if (seconds * 1000 > PATIENCE_MILLIS) {
      points.push([now.millis, null]);
    }
    points.push([now.millis, value]);
    histories.set(key, points);
    return points;
  };
  digestPartitions(now);
  digestReplicas(now, track);
  digestSubscribers(now, track);
  digestDestinations(now, earlier, seconds, track);
  const total = (rows, value) => earlier && sum(rows, value);
  // A message for a wildcard or a named subscription has already come in through its topic.
  const sentTo = now.destinations.filter(row => !row.subscription && row.kind !== 'wildcard');
  now.ins = track('in', total(sentTo, row => row.inRate));
  now.outs = track('out', total(now.destinations, row => row.outRate));
  now.time = period(now.ins[0][0], now.millis);
  const rise = name => earlier?.node && now.node ? now.node[name] - earlier.node[name] : null;
  now.syncRate = earlier && rise('journalSyncs') / seconds;
  now.syncTime = rise('journalSyncs') ? rise('journalSyncSeconds') / rise('journalSyncs') : null;
  return now;
}

function digestSubscribers(now, track) {
  const addresses = new Map(now.connections.map(row => [row.connection, row.address]));
  for (const row of now.subscribers) {
    row.client = row.clientId || addresses.get(row.connection) || `connection ${row.connection}`;
    row.title = `${row.client} on ${row.topic}`;
    row.state = row.behind ? STATES.behind : STATES.fine;
    row.lags = track(`subscriber ${row.subscriber}`, row.lagSeconds);
  }
  now.subscribers.sort((a, b) => b.behind - a.behind
      || (a.behind ? b.lagSeconds - a.lagSeconds : a.subscriber - b.subscriber));
}

function digestDestinations(now, earlier, seconds, track) {
  const rowsBefore = new Map(earlier?.destinations.map(row => [row.key, row]));
  const slowTopics = new Set(now.subscribers.filter(row => row.behind).map(row => row.topic));
  for (const row of now.destinations) {
    row.key = JSON.stringify([row.kind, row.name, row.subscription, row.clientId]);
    const then = rowsBefore.get(row.key);
    const known = then || earlier?.omitted.destinations === 0;
    // A destination that is new, or was forgotten and made again, has counted from 0.
    const speed = total => known ? (row[total] - (then?.[total] <= row[total] ? then[total] : 0)) / seconds : null;
    row.inRate = speed('messagesIn');
    row.outRate = speed('messagesOut');
    row.ins = track(`in ${row.key}`, row.inRate);
    row.outs = track(`out ${row.key}`, row.outRate);
    row.title = row.subscription
        ? `${row.clientId ? row.clientId + ' / ' : ''}${row.subscription} on ${row.name}` : row.name;
    row.state = stateOf(row, slowTopics);
    row.lags = row.subscription && track(`lag ${row.key}`, row.oldestAgeSeconds);
  }
  now.destinations.sort((a, b) => a.state.rank - b.state.rank || inOrder(a.name, b.name) || inOrder(a.title, b.title));
}

function stateOf(row, slowTopics) {
  if (row.full) {
    return STATES.full;
  }
  if (row.depth > 0 && row.consumers === 0) {
    return STATES.unread;
  }
  const isQueued = row.subscription || row.kind.endsWith('queue');
  const isBehind = isQueued ? row.oldestAgeSeconds > BEHIND_SECONDS : slowTopics.has(row.name);
  return isBehind ? STATES.behind : STATES.fine;
}

// Plain subscribers, and named subscriptions that someone is reading, slowest first.
function readers(now) {
  const subscriptions = now.destinations.filter(row => row.subscription && row.consumers > 0)
      .map(row => ({...row, lagSeconds: row.oldestAgeSeconds, lagMessages: row.depth}));
  return [...now.subscribers, ...subscriptions]
      .sort((a, b) => a.state.rank - b.state.rank || b.lagSeconds - a.lagSeconds);
}

// Drawing

function drawAlerts(now) {
  const slow = readers(now).filter(row => row.state !== STATES.fine);
  const lines = slow.slice(0, MOST_ALERTS).map(row => ['Slow subscriber: ', named(row.title),
    ` is ${age(row.lagSeconds)} and ${plural(row.lagMessages, 'message')} behind.`]);
  if (slow.length > MOST_ALERTS) {
    lines.push([`More slow subscribers are listed below: ${count(slow.length - MOST_ALERTS)}.`]);
  }
  if (now.serves && now.node?.accepting === 0) {
    lines.unshift(['The node is full: its memory or its disk has no room for more messages.']);
  }
  lines.unshift(...partitionAlerts(now), ...replicaAlerts(now, named));
  fill(byId('alerts'), lines.map(parts => element('p', 'alert', ...parts)));
}

function tile(title, figure, ...note) {
  return element('div', '', element('dt', '', title), element('dd', 'figure', figure), element('dd', 'note', ...note));
}

function usageTile(title, used, limit) {
  if (limit === 0) {
    return tile(title, '–', 'no journal');
  }
  const bar = element('progress', '');
  bar.value = used / limit;
  bar.ariaLabel = title;
  return tile(title, size(used), `of ${size(limit)}`, bar);
}

function drawTiles(now) {
  const {node} = now;
  const tiles = [
    tile('In', rate(now.ins.at(-1)[1]), 'messages a second'),
    tile('Out', rate(now.outs.at(-1)[1]), 'messages a second'),
  ];
  if (node) {
    tiles.push(
        usageTile('Memory', node.memoryBytes, node.memoryLimitBytes),
        usageTile('Disk', node.diskBytes, node.diskLimitBytes),
        tile('Journal sync', instant(now.syncTime), `${rate(now.syncRate)} a second`),
        tile('Credit stalls', count(node.producerStalls), 'since the start'));
  }
  if (node?.pinnedBytes > 0) {
    tiles.push(tile('Pinned', size(node.pinnedBytes), 'for RDMA'));
  }
  fill(byId('tiles'), tiles);
}

function drawFigure(id, series, time, scale) {
  drawChart(byId(`${id}-chart`), series, time, scale);
  fill(byId(`${id}-legend`), series.map(each =>
    element('li', '', swatch(each.style), named(each.title), element('b', '', each.value))));
}

function drawFigures(now) {
  byId('rate-scope').textContent =
      `messages a second${now.node && !now.omitted.destinations ? '' : ', in the destinations listed'}`;
  drawFigure('rate', [
    {title: 'In', points: now.ins, style: 'first', value: rate(now.ins.at(-1)[1])},
    {title: 'Out', points: now.outs, style: 'second', value: rate(now.outs.at(-1)[1])},
  ], now.time, {least: 4, label: brief});
  // In order of name, each keeps its style from one refresh to the next.
  const slowest = readers(now).slice(0, STYLES.length)
      .sort((a, b) => a.state.rank - b.state.rank || inOrder(a.title, b.title));
  drawFigure('lag', slowest.map((row, i) => ({
    title: row.title,
    points: row.lags,
    style: `${STYLES[i]} ${row.state === STATES.fine ? '' : 'bad'}`,
    value: age(row.lagSeconds),
  })), now.time, {least: 2, label: seconds => seconds < 1000 ? `${seconds} s` : age(seconds)});
}

// A column is its heading, its classes, what its cell holds, and perhaps when it is shown.
const hasPartitions = now => now.partitions.length > 0;
const hasReplicas = now => now.replicas.length > 0;
const ifKnown = (value, show) => value === undefined ? '–' : show(value);
const STATE = ['State', 'badge', row => row.state.word];
const COLUMNS = {
  replicas: [
    STATE,
    ['Name', 'name', row => plain(row.name) + (row.self ? ' (this one)' : '')],
    ['Role', 'role', row => row.leader ? element('b', '', row.role) : row.role],
    ['Address', 'kind faint medium', row => plain(row.address)],
    ['Silent', 'number', row => row.isHeard ? age(row.silentSeconds) : '–'],
    ['Lag', 'number', row => count(row.lagChanges)],
    ['Trend of lag', 'trend wide', (row, time) =>
      sparkline([{points: row.lags, style: row.state.level === 'bad' ? 'bad' : ''}], time, 100)],
  ],
  partitions: [
    STATE,
    ['Partition', 'name', row => row.partition],
    ['Leader', 'name', row => plain(row.leader) || '–', hasReplicas],
    ['Followers', 'name medium', row => plain(row.followers) || '–', hasReplicas],
    ['Destinations', 'number medium', row => ifKnown(row.destinations, count)],
    ['Memory', 'number wide', row => ifKnown(row.memoryBytes, size)],
    ['Disk', 'number', row => ifKnown(row.diskBytes, size)],
  ],
  subscribers: [
    STATE,
    ['Client', 'name', row => plain(row.client)],
    ['Topic', 'name medium', row => plain(row.topic)],
    ['Transport', 'kind faint medium', row => row.transport],
    ['Spilled', 'number wide', row => size(row.spilledBytes)],
    ['Size', 'number wide', row => size(row.lagBytes)],
    ['Unread', 'number', row => count(row.lagMessages)],
    ['Lag', 'number', row => age(row.lagSeconds)],
    ['Trend of lag', 'trend wide', (row, time) => sparkline([{points: row.lags, style: row.behind ? 'bad' : ''}], time, 2)],
  ],
  destinations: [
    STATE,
    ['Name', 'name', row => plain(row.title)],
    ['Kind', 'kind faint medium', row => row.kind.replace('_', ' ')],
    ['Partition', 'number medium', placeOf, hasPartitions],
    ['In transit', 'number wide', row => count(row.inTransit), hasPartitions],
    ['Consumers', 'number wide', row => count(row.consumers)],
    ['Path', 'kind faint wide', pathOf],
    ['In/s', 'number medium', row => rate(row.inRate)],
    ['Out/s', 'number medium', row => rate(row.outRate)],
    ['Size', 'number wide', row => size(row.bytes)],
    ['Depth', 'number', row => count(row.depth)],
    ['Oldest', 'number', row => row.depth > 0 ? age(row.oldestAgeSeconds) : '–'],
    ['Trend of rate', 'trend wide', (row, time) =>
      sparkline([{points: row.ins, style: ''}, {points: row.outs, style: 'second'}], time, 1)],
  ],
  connections: [
    ['Transport', '', row => row.tls ? `${row.transport}, TLS` : row.transport],
    ['Client id', 'name', row => plain(row.clientId) || '–'],
    ['User', 'name medium', row => plain(row.user) || '–'],
    ['Address', '', row => row.address || 'in process'],
    ['Number', 'number faint medium', row => row.connection],
  ],
};

function pathOf(row) {
  const cell = element('span', '', row.directPaths > 0 ? 'direct' : row.whyNotDirect ? 'by the node' : '–');
  cell.title = row.whyNotDirect ? `Not direct: ${row.whyNotDirect}` : '';
  return cell;
}

function placeOf(row) {
  const list = row.partitions.join(', ');
  const cell = element('span', '', row.partitions.length > MOST_PLACES ? `(${row.partitions.length})` : list || '–');
  cell.title = list;
  return cell;
}

function drawTable(name, now) {
  const [section, rows, omitted] = [byId(name), now[name], now.omitted[name]];
  const columns = COLUMNS[name].filter(([, , , isShown]) => isShown?.(now) ?? true);
  const heading = element('tr', '', ...columns.map(([title, classes]) => element('th', classes, title)));
  const line = row => element('tr', row.state?.level === 'bad' ? 'bad' : '',
      ...columns.map(([, classes, cell]) =>
        element('td', classes === 'badge' ? `badge ${row.state.level}` : classes, cell(row, now.time))));
  fill(section.querySelector('table'), rows.length ? [heading, ...rows.map(line)] : []);
  const cut = omitted ? ` of ${count(rows.length + omitted)}; the rest are not shown` : '';
  section.querySelector('.note').textContent = name === 'connections' && !now.node
      ? 'are shown only to a user who manages everything' : (rows.length ? count(rows.length) : 'none') + cut;
}

// With one partition, only the leader of a group has destinations and clients to show.
function drawStanding(now) {
  document.body.classList.toggle('standby', !now.serves);
  byId('replicas').hidden = now.replicas.length === 0;
  byId('partitions').hidden = !hasPartitions(now);
  byId('elsewhere').hidden = now.serves || !now.leader;
  fill(byId('elsewhere'), now.leader
      ? [element('span', '', 'Destinations and clients are on the leader, ', named(now.leader.name), '.')] : []);
}

function draw(now) {
  byId('name').textContent = plain(now.name);
  drawStanding(now);
  drawAlerts(now);
  drawTiles(now);
  drawFigures(now);
  Object.keys(COLUMNS).forEach(name => drawTable(name, now));
}

function showContact(trouble) {
  const since = latest ? ` These figures are from ${new Date(latest.millis).toLocaleTimeString()}.` : '';
  const text = trouble ? trouble + since : '';
  if (byId('silence').textContent !== text) {
    byId('silence').textContent = text;
  }
  byId('silence').hidden = !trouble;
  byId('state').textContent = trouble ? 'No answer' : 'Live';
  byId('state').className = `badge ${trouble ? 'bad' : 'good'}`;
  document.body.classList.toggle('silent', Boolean(trouble));
  document.title = `${trouble || byId('alerts').children.length ? '▲ ' : ''}Weft ${plain(latest?.name ?? '')}`;
}

async function ask() {
  try {
    // A relative address would inherit a password from the page's own, which fetch refuses.
    const address = new URL('status.json', location.origin + location.pathname);
    const answer = await fetch(address, {signal: AbortSignal.timeout(PATIENCE_MILLIS)});
    return answer.ok ? {snapshot: await answer.json()} : {status: answer.status, trouble: (await answer.text()).trim()};
  } catch {
    return {trouble: 'The node does not answer.'};
  }
}

async function refresh() {
  const {snapshot, status, trouble} = await ask();
  // Asking again with a password that has been refused would count as guessing.
  const isRefused = status === 401;
  if (!isRefused) {
    setTimeout(refresh, REFRESH_MILLIS);
  }
  if (snapshot && snapshot.millis !== latest?.millis) {
    latest = digest(snapshot, latest);
    draw(latest);
  }
  showContact(snapshot ? '' : `${trouble || `The answer was ${status}.`}${isRefused ? ' Reload to log in.' : ''}`);
}

addEventListener('resize', () => latest && drawFigures(latest));
refresh();
