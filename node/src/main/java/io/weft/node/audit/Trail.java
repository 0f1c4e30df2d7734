package io.weft.node.audit;

import java.util.Locale;

/**
 * One file of the audit log. Each has its own share of memory and disk, and they are divided by who
 * can cause a line, so that nobody can push out the lines of a user with more rights.
 */
public enum Trail {
  /** What operators have changed. A line takes the right manage, or access to the node's files. */
  CHANGES,

  /** Logins, and what other users have deleted or settled of their own. A line takes a login. */
  CLIENTS,

  /** What was refused. Anyone who can reach the node can cause a line. */
  REFUSALS;

  /** The name of the file that is being written for age 0, and else that of an older one. */
  String fileName(int age) {
    return name().toLowerCase(Locale.ROOT) + (age == 0 ? "" : "." + age) + ".jsonl";
  }
}
