package io.weft.node.policy;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.access.WatchedFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A node's policies, reloaded when their file changes. Any thread may call. */
public final class PolicyFile {
  private final @Nullable WatchedFile file;
  private volatile Policies current;

  /** Reads the file that the settings name, if any. The exception's message is for users. */
  public PolicyFile(Settings settings) throws IOException {
    String name = settings.get(NodeSettings.POLICIES);
    current = new Policies(settings);
    file =
        name.isEmpty()
            ? null
            : new WatchedFile(
                name,
                "policies",
                System.getLogger("io.weft.node"),
                (path, lines) -> current = Policies.parse(settings, path, lines));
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
