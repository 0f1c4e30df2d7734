// What the page makes of a snapshot's partitions. A node with one partition lists none.

const STATES = {
  down: {word: 'No answer', level: 'bad'},
  full: {word: 'Full', level: 'bad'},
  weak: {word: 'Degraded', level: 'warn'},
  fine: {word: 'OK', level: 'good'},
};

function stateOf(row) {
  if (!row.up) {
    return STATES.down;
  }
  if (row.accepting === 0) {
    return STATES.full;
  }
  return row.replicas.some(copy => copy.silent) ? STATES.weak : STATES.fine;
}

export function digestPartitions(now) {
  now.partitions ??= [];
  for (const row of now.partitions) {
    row.state = stateOf(row);
    row.followers = row.replicas.filter(copy => !copy.leader).map(copy =>
      copy.name + (copy.silent ? ' (silent)' : copy.role === 'joining' ? ' (joining)' : '')).join(', ');
  }
}

// Each is a list of parts.
export function partitionAlerts(now) {
  const down = now.partitions.filter(row => !row.up).map(row => row.partition);
  if (down.length === 0) {
    return [];
  }
  return [[down.length === 1
      ? `Partition ${down[0]} does not answer. Its destinations are not shown.`
      : `Partitions ${down.join(', ')} do not answer. Their destinations are not shown.`]];
}
