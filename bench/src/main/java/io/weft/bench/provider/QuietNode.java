package io.weft.bench.provider;

import io.weft.cli.Main;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The {@code weft} command, logging only errors, for replicas whose fellows die on purpose. */
public final class QuietNode {
  private QuietNode() {}

  public static void main(String[] arguments) {
    Logger.getLogger("").setLevel(Level.SEVERE);
    Main.main(arguments);
  }
}
