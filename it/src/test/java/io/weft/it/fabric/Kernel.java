package io.weft.it.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the kernel says of the use of RDMA. */
final class Kernel {
  private Kernel() {}

  /**
   * The lines of {@code rdma resource show} for one kind of resource, less the kernel's own. They
   * cannot be told by process, since a line's "pid" is that of the thread that made the resource.
   */
  private static List<String> resources(String kind) throws Exception {
    return Guests.run(new ProcessBuilder("rdma", "resource", "show", kind))
        .orFail()
        .lines()
        .filter(line -> !line.contains("comm ["))
        .toList();
  }

  static int count(String kind) throws Exception {
    return resources(kind).size();
  }

  /** How many resources there are of each kind. */
  static Map<String, Integer> resourceCounts() throws Exception {
    Map<String, Integer> counts = new TreeMap<>();
    for (String kind : List.of("qp", "cq", "mr", "pd", "cm_id")) {
      counts.put(kind, count(kind));
    }
    return counts;
  }

  /** Waits for the transport's threads to end, which they do after all its tear-down. */
  static void awaitIdle() {
    await()
        .atMost(Rig.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().startsWith("weft-rdma")));
  }

  /** The open descriptors of the kinds that the transport uses. */
  static List<String> descriptors() throws IOException {
    List<String> targets = new ArrayList<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        targets.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (NoSuchFileException closedSince) {
        // Such as the one that listed the folder.
      }
    }
    return targets.stream().filter(each -> each.matches(".*(infiniband|eventfd).*")).toList();
  }

  /** The sum of the ports' receiver-not-ready counters, as rxe and mlx5 name them. */
  static long receiverNotReady() throws IOException {
    List<Long> counts = new ArrayList<>();
    for (File device : new File("/sys/class/infiniband").listFiles()) {
      try (Stream<Path> files = Files.walk(device.toPath().resolve("ports"))) {
        for (Path file : files.toList()) {
          if (file.getFileName().toString().matches(".*rnr.*|out_of_buffer")) {
            counts.add(Long.parseLong(Files.readString(file).strip()));
          }
        }
      }
    }
    assertThat(counts).as("receiver-not-ready counters").isNotEmpty();
    return counts.stream().mapToLong(Long::longValue).sum();
  }
}
