package io.weft.cli;

import io.weft.core.protocol.Lag;
import io.weft.core.protocol.NodeSnapshot;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.Locale;

/** What {@code stat} and {@code top} share: asking for a snapshot, and naming its rows safely. */
final class SnapshotQuery {
  private SnapshotQuery() {}

  static NodeSnapshot take(AdminConnection node, int rows) throws JMSException {
    return ((Reply.Snapshot) node.call(new Request.GetSnapshot(rows))).snapshot();
  }

  static String nameOf(NodeSnapshot.Backlog row) {
    String subscription =
        row.subscription().isEmpty() ? "" : " as " + Printable.quote(row.subscription());
    return Printable.quote(row.address().name()) + subscription + ofClient(row.clientId());
  }

  static String nameOf(Lag lag) {
    return Printable.quote(lag.topic().name()) + ofClient(lag.clientId());
  }

  static String ofClient(String clientId) {
    return clientId.isEmpty() ? "" : " for " + Printable.quote(clientId);
  }

  /** Who is at the other end of a connection. */
  static String originOf(NodeSnapshot.Client row) {
    String user = row.user().isEmpty() ? "" : Printable.quote(row.user()) + " at ";
    return user + (row.address().isEmpty() ? "the node's process" : row.address());
  }

  /**
   * Adds a blank line and a table, and says how many rows were cut. A table without rows gets no
   * heading.
   *
   * @param things what the rows are, in the plural
   */
  static void addTable(
      List<String> lines, String things, String heading, List<String> rows, int cut) {
    if (!rows.isEmpty()) {
      lines.add("");
      lines.add(heading);
      lines.addAll(rows);
      if (cut > 0) {
        lines.add("... and " + cut + " more");
      }
    } else if (cut > 0) {
      lines.add("");
      lines.add(things + " not shown: " + cut);
    }
  }

  /** Says so if there is no destination that the user may see. */
  static void noteNoDestinations(NodeSnapshot snapshot, List<String> lines) {
    if (snapshot.destinations().isEmpty() && snapshot.omitted().destinations() == 0) {
      lines.add("");
      lines.add("No destinations.");
    }
  }

  /** Formats with the root locale, so that the output is the same everywhere. */
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
