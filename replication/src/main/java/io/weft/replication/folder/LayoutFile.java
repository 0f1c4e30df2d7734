package io.weft.replication.folder;

import io.weft.core.settings.Printable;
import io.weft.node.ReplicaFrontEnd;
import io.weft.node.journal.FileDisk;
import io.weft.replication.layout.Layout;
import io.weft.replication.layout.LayoutText;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The latest layout that a machine knows, in {@code replica/layout}, after a line with the
 * machine's name. A group with one partition has no such file. The data folder must be locked. Any
 * thread may call.
 */
public final class LayoutFile {
  private static final Pattern NAME = Pattern.compile("name (\\S+)\n");

  private final ReentrantLock lock = new ReentrantLock();
  private final Path root;
  private final Path file;
  private volatile String owner = "";
  private volatile @Nullable Layout layout;
  private volatile Runnable onChange = () -> {};

  /** The exception's message is for users. */
  public LayoutFile(Path data) throws IOException {
    root = data.resolve(ReplicaFrontEnd.REPLICA_FOLDER);
    file = root.resolve(ReplicaFrontEnd.LAYOUT_FILE);
    if (Files.exists(file)) {
      String text = Files.readString(file, StandardCharsets.ISO_8859_1);
      Matcher name = NAME.matcher(text);
      boolean isNamed = name.lookingAt();
      layout = parse(isNamed ? text.substring(name.end()) : "", Printable.quote(file.toString()));
      owner = name.group(1);
    }
  }

  private static Layout parse(String text, String source) throws IOException {
    try {
      return LayoutText.parse(text);
    } catch (IOException e) {
      throw new IOException(source + " " + e.getMessage(), e);
    }
  }

  /** Reads a layout that another machine has sent. */
  public static Layout parse(String text) throws IOException {
    return parse(text, "The cluster's layout");
  }

  /** The name of the machine that has stored it, or empty. */
  public String owner() {
    return owner;
  }

  public @Nullable Layout get() {
    return layout;
  }

  /** Sets what runs after each change, on the thread that makes it. It must not block. */
  public void onChange(Runnable listener) {
    onChange = listener;
  }

  /** Stores a committed layout, unless it is no later than the one that is here. */
  public void adopt(String machine, Layout next) throws IOException {
    lock.lock();
    try {
      Layout known = layout;
      if (known != null && known.cluster() != next.cluster()) {
        throw new IOException("this replica belongs to another cluster, with other data");
      }
      if (known == null || next.version() > known.version()) {
        DurableFiles.makeFolder(root);
        FileDisk.replace(file, "name " + machine + "\n" + LayoutText.of(next));
        owner = machine;
        layout = next;
        onChange.run();
      }
    } finally {
      lock.unlock();
    }
  }
}
