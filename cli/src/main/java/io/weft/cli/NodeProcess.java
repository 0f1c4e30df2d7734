package io.weft.cli;

import io.weft.cli.config.Names;
import io.weft.cli.process.Child;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A node without a data folder, in a child process, on a free port of loopback. */
public final class NodeProcess {
  private NodeProcess() {}

  public static Child start(List<String> jvmFlags) throws IOException {
    // The variables of a real node on this host must not give this one its folder.
    Map<String, String> unset = new HashMap<>(Map.of(Names.CONFIG_VARIABLE, ""));
    Names.ALL.forEach(setting -> unset.put(Names.variable(setting), ""));
    return Child.start("node", jvmFlags, unset, Main.class, "node", "--in-memory", "--port", "0");
  }

  /** Waits until the node serves, and returns the URL that reaches it by this scheme. */
  public static String awaitUrl(Child node, String scheme) throws IOException {
    String url = node.awaitLine(NodeCommand.READY);
    return scheme + url.substring(url.indexOf("://"));
  }
}
