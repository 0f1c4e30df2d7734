package io.weft.replication.layout;

import io.weft.core.settings.ReplicaList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A {@link Layout} as it is stored, logged and sent. A dash stands for no name.
 *
 * <pre>
 * format 1
 * cluster HEX version N copies N announced N
 * machines a=HOST:PORT,b=HOST:PORT departing b
 * partition 0 group HEX since N holders a,b founder - joining - leaving - pinned -
 * end
 * </pre>
 */
public final class LayoutText {
  private static final int FORMAT = 1;
  private static final Pattern VERSION = Pattern.compile("format (\\d{1,9})\n");
  private static final Pattern HEAD =
      Pattern.compile(
          "format 1\ncluster (\\p{XDigit}{1,16}) version (\\d{1,18}) copies (\\d) announced (\\d{1,5})\nmachines (\\S+) departing (\\S+)\n");
  private static final Pattern PARTITION =
      Pattern.compile(
          "partition (\\d{1,5}) group (\\p{XDigit}{1,16}) since (\\d{1,18}) holders (\\S+) founder (\\S+) joining (\\S+) leaving (\\S+) pinned (\\S+)\n");
  private static final String END = "end\n";
  private static final String NONE = "-";

  private LayoutText() {}

  public static String of(Layout layout) {
    StringBuilder text = new StringBuilder("format " + FORMAT + "\n");
    text.append("cluster ").append(Long.toHexString(layout.cluster()));
    text.append(" version ").append(layout.version());
    text.append(" copies ").append(layout.copies());
    text.append(" announced ").append(layout.announced());
    text.append("\nmachines ").append(layout.machines());
    text.append(" departing ").append(word(String.join(",", layout.departing()))).append('\n');
    for (int partition = 0; partition < layout.count(); partition++) {
      Assignment each = layout.of(partition);
      text.append("partition ").append(partition);
      text.append(" group ").append(Long.toHexString(each.group()));
      text.append(" since ").append(each.since());
      text.append(" holders ").append(String.join(",", each.holders()));
      text.append(" founder ").append(word(each.founder()));
      text.append(" joining ").append(word(each.joining()));
      text.append(" leaving ").append(word(each.leaving()));
      text.append(" pinned ").append(word(each.pinned())).append('\n');
    }
    return text.append(END).toString();
  }

  private static String word(String name) {
    return name.isEmpty() ? NONE : name;
  }

  private static String name(String word) {
    return word.equals(NONE) ? "" : word;
  }

  private static List<String> names(String word) {
    return word.equals(NONE) ? List.of() : List.of(word.split(",", -1));
  }

  /** A failure's message is meant to follow the name of what was read. */
  public static Layout parse(String text) throws IOException {
    Matcher version = VERSION.matcher(text);
    if (version.lookingAt() && Integer.parseInt(version.group(1)) > FORMAT) {
      throw new IOException(
          "has format %s, but this Weft reads up to %d. Run the Weft that wrote it, or a later one."
              .formatted(version.group(1), FORMAT));
    }
    try {
      return read(text);
    } catch (IllegalArgumentException e) {
      throw new IOException("is damaged, or has been edited.", e);
    }
  }

  private static Layout read(String text) {
    Matcher head = HEAD.matcher(text);
    require(head.lookingAt());
    ReplicaList machines = ReplicaList.parse(head.group(5));
    List<Assignment> partitions = new ArrayList<>();
    Matcher line = PARTITION.matcher(text);
    int at = head.end();
    while (line.region(at, text.length()).lookingAt()) {
      at = line.end();
      require(Integer.parseInt(line.group(1)) == partitions.size());
      require(machines.names().containsAll(names(line.group(4))));
      partitions.add(
          new Assignment(
              Long.parseUnsignedLong(line.group(2), 16),
              Long.parseLong(line.group(3)),
              names(line.group(4)),
              name(line.group(5)),
              name(line.group(6)),
              name(line.group(7)),
              name(line.group(8))));
    }
    int announced = Integer.parseInt(head.group(4));
    require(text.substring(at).equals(END) && announced > 0 && announced <= partitions.size());
    return new Layout(
        Long.parseUnsignedLong(head.group(1), 16),
        Long.parseLong(head.group(2)),
        Integer.parseInt(head.group(3)),
        announced,
        machines,
        Set.copyOf(names(head.group(6))),
        partitions);
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new IllegalArgumentException("not a layout");
    }
  }
}
