package io.weft.distribution;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the build has put things. */
final class Build {
  static final String VERSION = System.getProperty("weft.version");
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  private static final Path TARGET =
      ROOT.resolve("distribution").relativize(Path.of(System.getProperty("weft.target")));

  private Build() {}

  static boolean isQuick() {
    return TARGET.endsWith("quick");
  }

  static Path output(String module, String file) {
    return ROOT.resolve(module).resolve(TARGET).resolve(file);
  }

  /** Unpacks the {@code tar.gz} or the {@code zip} into a new folder, and returns Weft's home. */
  static Path unpack(String format, Path folder) throws IOException, InterruptedException {
    Path archive = output("distribution", "weft-" + VERSION + "." + format);
    Shell shell = new Shell(Files.createDirectories(folder));
    if (format.equals("zip")) {
      shell.succeed("unzip", "-q", archive);
    } else {
      shell.succeed("tar", "xzf", archive);
    }
    return folder.resolve("weft-" + VERSION);
  }
}
