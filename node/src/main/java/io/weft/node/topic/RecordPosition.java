package io.weft.node.topic;

/**
 * A record's place in a log: its position, its number, and the time from which it could be read.
 */
record RecordPosition(long position, long number, long millis) {}
