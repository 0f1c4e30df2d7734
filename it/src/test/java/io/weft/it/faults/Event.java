package io.weft.it.faults;

import org.jspecify.annotations.Nullable;

/**
 * One line of a history.
 *
 * @param work numbers what happens whole or not at all: a lone send, a lone receipt or a
 *     transaction. The outcome of one without an end is unknown. In an event of a majority, it is
 *     the partition.
 */
record Event(Kind kind, long work, @Nullable Letter letter) {
  enum Kind {
    /** Written before the call. */
    SENDING,
    RECEIVED,
    /** Received, and flagged as redelivered. */
    RECEIVED_FLAGGED,
    /** What was just received has the wrong body. */
    DAMAGED,
    /** What was just received is not due yet. */
    EARLY,
    /** The application has been told that the work is done for good. */
    CONFIRMED,
    /** The application has been told that the work is undone. */
    ROLLED_BACK,
    /** Written once none of a partition's copies can reach another. */
    MAJORITY_LOST,
    /** Written before they can again. */
    MAJORITY_BACK
  }

  static Event parse(String line) {
    String[] words = line.split(" ", -1);
    Letter letter =
        words.length == 2 ? null : new Letter(words[2], words[3], Long.parseLong(words[4]));
    return new Event(Kind.valueOf(words[0]), Long.parseLong(words[1]), letter);
  }

  @Override
  public String toString() {
    return kind + " " + work + (letter == null ? "" : " " + letter);
  }
}
