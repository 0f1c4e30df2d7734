package io.weft.cli;

import io.weft.cli.process.Child;
import java.io.IOException;
import java.util.List;

/** A node with default settings in a child process, on a free port of loopback. */
public final class NodeProcess {
  private NodeProcess() {}

  public static Child start(List<String> jvmFlags) throws IOException {
    return Child.start("node", jvmFlags, Main.class, "node", "--port", "0");
  }

  /** Waits until the node serves, and returns the URL that reaches it by this scheme. */
  public static String awaitUrl(Child node, String scheme) throws IOException {
    String url = node.awaitLine(NodeCommand.READY);
    return scheme + url.substring(url.indexOf("://"));
  }
}
