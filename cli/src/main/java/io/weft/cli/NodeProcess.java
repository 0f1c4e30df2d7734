package io.weft.cli;

import io.weft.cli.config.SettingNames;
import io.weft.cli.process.ChildJvm;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A node without a data folder, in a child process, on a free port of loopback. */
public final class NodeProcess {
  private NodeProcess() {}

  public static ChildJvm start(List<String> jvmFlags) throws IOException {
    // Blank the WEFT_* variables, or this node could take the data folder of a real node on this
    // host.
    Map<String, String> unset = new HashMap<>(Map.of(SettingNames.CONFIG_VARIABLE, ""));
    SettingNames.ALL.forEach(setting -> unset.put(SettingNames.variable(setting), ""));
    return ChildJvm.start(
        "node", jvmFlags, unset, Main.class, "node", "--in-memory", "--port", "0");
  }

  /** Waits until the node serves, and returns the URL that reaches it by this scheme. */
  public static String awaitUrl(ChildJvm node, String scheme) throws IOException {
    String url = node.awaitLine(NodeCommand.READY);
    return scheme + url.substring(url.indexOf("://"));
  }
}
