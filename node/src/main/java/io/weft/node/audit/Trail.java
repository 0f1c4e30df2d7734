package io.weft.node.audit;

/**
 * One file of the audit log. Each has its own share of memory and disk, and they are divided by who
 * can cause a line, so that nobody can push out the lines of a user with more rights.
 */
public enum Trail {
  /**
   * What operators have changed. A line takes the right manage over all, or access to the node's
   * files.
   */
  CHANGES("changes"),

  /** What operators of some destinations have changed. A line takes the right manage anywhere. */
  SCOPED_CHANGES("changes-scoped"),

  /** Logins, and what other users have deleted or settled of their own. A line takes a login. */
  CLIENTS("clients"),

  /** What was refused. Anyone who can reach the node can cause a line. */
  REFUSALS("refusals");

  private final String stem;

  Trail(String stem) {
    this.stem = stem;
  }

  /** Whether its lines are synced at once, at any rate. */
  boolean isOfChanges() {
    return this == CHANGES || this == SCOPED_CHANGES;
  }

  /** The name of the file that is being written for age 0, and else that of an older one. */
  String fileName(int age) {
    return stem + (age == 0 ? "" : "." + age) + ".jsonl";
  }
}
