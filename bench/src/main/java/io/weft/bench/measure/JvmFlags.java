package io.weft.bench.measure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The flags of the JVMs that are measured, which are the same for every provider. */
public final class JvmFlags {
  public static final List<String> HEAP = List.of("-Xms2g", "-Xmx2g");

  private static final Path HUGE_PAGES = Path.of("/sys/kernel/mm/transparent_hugepage/enabled");

  private JvmFlags() {}

  /**
   * A warm-up starts by touching the whole heap. The first use of a page can take tens of
   * microseconds in a virtual machine, and a slow workload would still be meeting new pages in its
   * last round. Huge pages make the touching quicker.
   */
  public static List<String> of(Schedule schedule) {
    List<String> flags = new ArrayList<>(HEAP);
    if (!schedule.warmUp().isZero()) {
      flags.add("-XX:+AlwaysPreTouch");
      if (hugePagesAreOffered()) {
        flags.add("-XX:+UseTransparentHugePages");
      }
    }
    return flags;
  }

  private static boolean hugePagesAreOffered() {
    try {
      return Files.readString(HUGE_PAGES).contains("[madvise]");
    } catch (IOException notLinux) {
      return false;
    }
  }
}
