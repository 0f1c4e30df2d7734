package io.weft.node.audit;

/**
 * One file of the audit log. Each has its own share of memory and disk, and they are divided by who
 * can cause a line, so that nobody can push out the lines of a user with more rights.
 */
public enum Trail {
  /**
   * What operators have changed. Only a user with the right manage over # can cause a line, or
   * someone who edits the node's files.
   */
  CHANGES("changes"),

  /** What has been changed by users who have the right manage over only some destinations. */
  SCOPED_CHANGES("changes-scoped"),

  /**
   * Logins, and what other users have deleted or settled of their own. Any user who can log in can
   * cause a line.
   */
  CLIENTS("clients"),

  /** What was refused. Anyone who can reach the node can cause a line. */
  REFUSALS("refusals");

  private final String stem;

  Trail(String stem) {
    this.stem = stem;
  }

  /** Whether its lines are synced at once, and are exempt from the rate limit. */
  boolean isOfChanges() {
    return this == CHANGES || this == SCOPED_CHANGES;
  }

  /** The name of the file that is being written for age 0, and else that of an older one. */
  String fileName(int age) {
    return stem + (age == 0 ? "" : "." + age) + ".jsonl";
  }
}
