package io.weft.replication.folder;

import io.weft.core.settings.ReplicaList;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The group that a data folder belongs to, and the replica's name and role in it.
 *
 * @param group the identity of the group's journal
 * @param listedAt the log index of the configuration change that made this replica list; 0 if the
 *     list came from the settings
 * @param isVoter false until a replica that came empty, or whose log was damaged, has caught up. It
 *     may have confirmed changes on a disk that it has since lost, and must not help to elect a
 *     leader that lacks them.
 */
public record Membership(
    String name, long group, ReplicaList replicaList, long listedAt, boolean isVoter) {
  /**
   * The format version of everything in the replica's folder, including the changes in its log. A
   * group with one partition writes the one before it, which earlier releases can read.
   */
  private static final int FORMAT = 3;

  private static final Pattern VERSION = Pattern.compile("format (\\d{1,9})\n");
  private static final Pattern TEXT =
      Pattern.compile(
          "format [123]\nname (\\S+)\ngroup (\\p{XDigit}{1,16})\nreplicas (\\S+)\nlisted (\\d{1,18})\nvoter (true|false)\n");

  /**
   * Parses the membership file. A failure is an {@link IllegalArgumentException} whose message is
   * meant to follow the file's name.
   */
  static Membership parse(String text) {
    Matcher version = VERSION.matcher(text);
    if (version.lookingAt() && Integer.parseInt(version.group(1)) > FORMAT) {
      throw new IllegalArgumentException(
          "has format %s, but this Weft reads up to %d. Run the Weft that wrote it, or a later one."
              .formatted(version.group(1), FORMAT));
    }
    Matcher fields = TEXT.matcher(text);
    try {
      if (fields.matches()) {
        return new Membership(
            fields.group(1),
            Long.parseUnsignedLong(fields.group(2), 16),
            ReplicaList.parse(fields.group(3)),
            Long.parseLong(fields.group(4)),
            Boolean.parseBoolean(fields.group(5)));
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("has a damaged list of replicas.", e);
    }
    throw new IllegalArgumentException("is damaged, or has been edited.");
  }

  String text(boolean isPartitioned) {
    return "format "
        + (isPartitioned ? FORMAT : FORMAT - 1)
        + "\nname "
        + name
        + "\ngroup "
        + Long.toHexString(group)
        + "\nreplicas "
        + replicaList
        + "\nlisted "
        + listedAt
        + "\nvoter "
        + isVoter
        + "\n";
  }

  public void checkMayVote() throws IOException {
    if (!isVoter) {
      throw new IOException(
          "this replica came empty or with a damaged log, and does not vote until it has caught up");
    }
  }

  public Membership asVoter() {
    return new Membership(name, group, replicaList, listedAt, true);
  }

  Membership asNonVoter() {
    return new Membership(name, group, replicaList, listedAt, false);
  }

  /**
   * Applies a new replica list, unless it is no newer than the stored one or omits this replica.
   */
  public Membership listing(ReplicaList changed, long index) {
    return index > listedAt && changed.contains(name) && !changed.equals(replicaList)
        ? new Membership(name, group, changed, index, isVoter)
        : this;
  }
}
