// What the page makes of a snapshot's replicas.

import {age, plural} from './format.js';

const STATES = {
  silent: {word: 'Silent', level: 'bad'},
  behind: {word: 'Behind', level: 'bad'},
  joining: {word: 'Joining', level: 'warn'},
  unknown: {word: 'Unknown', level: 'warn'},
  unheard: {word: '–', level: 'faint'},
  fine: {word: 'OK', level: 'good'},
};

function stateOf(row, leader) {
  if (row.silent) {
    return STATES.silent;
  }
  if (row.role === 'joining') {
    return STATES.joining;
  }
  if (row.behind) {
    return STATES.behind;
  }
  if (!leader) {
    return STATES.unknown;
  }
  return row.self || row.isHeard ? STATES.fine : STATES.unheard;
}

export function digestReplicas(now, track) {
  now.leader = now.replicas.find(row => row.leader);
  const isGathered = now.partitions.some(row => row.up);
  now.serves = now.replicas.length === 0 || isGathered || Boolean(now.leader?.self);
  for (const row of now.replicas) {
    // The leader hears from every follower, and a follower only from the leader.
    row.isHeard = isGathered || (!row.self && (now.serves || row === now.leader));
    row.state = stateOf(row, now.leader);
    row.lags = track(`replica ${row.name}`, row.lagChanges);
  }
}

// Each is a list of parts, with names as `show` makes them.
export function replicaAlerts(now, show) {
  if (now.replicas.length > 0 && !now.leader) {
    return [['This replica knows of no leader. Clients wait until a majority elects one.']];
  }
  return now.replicas.filter(row => row.state.level === 'bad').map(row => {
    const faults = [
      row.silent && `has been silent for ${age(row.silentSeconds)}`,
      row.lagChanges > 0 && `is ${plural(row.lagChanges, 'change')} behind`,
    ];
    return ['Replica ', show(row.name), ` ${faults.filter(Boolean).join(' and ')}.`];
  });
}
