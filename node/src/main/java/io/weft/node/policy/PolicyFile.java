package io.weft.node.policy;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.node.access.WatchedFile;
import io.weft.node.audit.AuditLog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node's policies, reloaded when their file changes. Any thread may call. */
public final class PolicyFile {
  private final @Nullable WatchedFile file;
  private volatile Policies current;
  private volatile boolean hasHadText;

  /** Reads the file that the settings name, if any. The exception's message is for users. */
  public PolicyFile(Settings settings, AuditLog audit) throws IOException {
    String name = settings.get(NodeSettings.POLICIES);
    current = new Policies(settings);
    file =
        name.isEmpty()
            ? null
            : new WatchedFile(
                name,
                "policies",
                System.getLogger("io.weft.node"),
                audit,
                (path, before, lines) -> {
                  read(settings, path, lines);
                  return PolicyChanges.between(before, lines);
                });
  }

  /**
   * A blank file is refused once another has been read. It is most likely being rewritten, and
   * without policies a declared queue would miss its topic's messages and no copy be forwarded.
   */
  private void read(Settings settings, Path path, List<String> lines) throws IOException {
    boolean isBlank = lines.stream().allMatch(String::isBlank);
    if (isBlank && hasHadText) {
      throw new IOException(
          Printable.quote(path.toString())
              + " is empty. To remove every policy, leave a comment in it");
    }
    current = Policies.parse(settings, path, lines);
    hasHadText = !isBlank;
  }

  public boolean exists() {
    return file != null;
  }

  /** The policies in force, which are another object after each change. */
  public Policies current() {
    return current;
  }

  /** See {@link WatchedFile#refresh}. */
  public void refresh() {
    if (file != null) {
      file.refresh();
    }
  }
}
